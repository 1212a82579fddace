"""A spatial hash: one uniform grid of hashed cells, so that the world has no bounds.

Proxies that have moved are hashed again only when a search needs that.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ..geometry.scalars import Bounds
from .chains import Chains
from .proxies import IN_USE, NO_KIN, Proxies, box_in, boxes_touch, move_proxy
from .spine import Spine

# Costs are counted in boxes looked at.
HASH_COST: Final = 3
_CELL_COST: Final = 2.0


class Entry:
    """What a proxy stands for. It is in at most one grid."""

    def __init__(self) -> None:
        self.grid: HashGrid | None = None
        self.proxy: i64 = 0
        self.spine: Spine | None = None

    def home(self) -> HashGrid:
        grid = self.grid
        assert grid is not None
        return grid

    def place(self) -> tuple[float, float]:
        """Its x and y in the world."""
        return self.home().place(self.proxy)

    def extent(self) -> Bounds:
        return self.home().extent(self.proxy)

    def path_start(self) -> tuple[float, float]:
        """Where it was when the frame began, or when it was last put down."""
        return self.home().start(self.proxy)

    def kin(self) -> i64:
        return NO_KIN

    def on_proxy_changed(self) -> None:
        """Is called when the broad phase has moved it to another grid of its own accord."""


@final
class HashGrid(Proxies):
    def __init__(self, cell_size: float, has_spines: bool) -> None:
        super().__init__()
        # Whether each of its entries has a Spine.
        self.has_spines: Final = has_spines
        self.has_kin = False
        # No box is larger. The cells that are hashed grow from this to twice the largest.
        self.cell_size: Final = cell_size
        # Upper bounds on the boxes' sizes.
        self.widest = self.tallest = 0.0
        self.entries: list[Entry | None] = []
        self.chains: Final = Chains(cell_size)
        # The proxies that the latest search found. It has room for all.
        self.found = vec[i64]()

    def entry(self, proxy: i64) -> Entry:
        entry = self.entries[proxy]
        assert entry is not None
        return entry

    def put(self, entry: Entry, x: float, y: float, extent: Bounds) -> None:
        """An entry that comes from another grid brings its key, its path and its flags."""
        old, old_proxy = entry.grid, entry.proxy
        proxy = old_proxy if old is self else self.allocate()
        if proxy == len(self.entries):
            self.entries.append(entry)
            self.found = append(self.found, 0)
        move_proxy(self, proxy, x, y)
        if old is not None and old is not self:
            start_x, start_y = old.start(old_proxy)
            self.set_start(proxy, start_x, start_y)
            self.set_flags(proxy, old.flags[old_proxy])
            self.keys[proxy] = old.keys[old_proxy]
            old.remove(entry)
        self.entries[proxy], entry.grid, entry.proxy = entry, self, proxy
        self.set_extent(proxy, extent)
        self.widest = max(self.widest, extent[2] - extent[0])
        self.tallest = max(self.tallest, extent[3] - extent[1])
        if (kin := entry.kin()) != self.kins[proxy]:
            self.chains.remove(proxy)
            if not self.has_kin:
                self.chains.credit = -1
            self.kins[proxy], self.has_kin = kin, True

    def remove(self, entry: Entry) -> None:
        self.free(entry.proxy)
        self.entries[entry.proxy] = entry.grid = None

    def rehash(self) -> None:
        """Bring the chains up to date."""
        chains = self.chains
        if self.used > len(chains.homes) or 3 * self.stale_count > self.used:
            chains.credit = -1
        while self.stale_count > 0 and chains.credit >= 0:
            self.stale_count -= 1
            chains.update(self, i64(self.stale[self.stale_count]))
        if chains.credit < 0:
            self.unhash_all()
            chains.link(self, 0, self.used)
            chains.credit = self.used

    def unhash_all(self) -> None:
        self.chains.clear(self, self.has_kin)
        self.stale_count = 0

    def search_cost(self, width: float, height: float) -> float:
        scale = self.chains.cells_per_pixel()
        return min((width * scale + 1.5) * (height * scale + 1.5) * _CELL_COST, float(self.used))

    def search_except(self, window: Bounds, kin: i64) -> i64:
        """Put the proxies whose boxes touch a window in `found`, less a kin, and count them."""
        count: i64 = -1
        if self.search_cost(window[2] - window[0], window[3] - window[1]) < float(self.used):
            self.rehash()
            count = self.chains.find(self, window, kin, self.found)
        return self.scan(window, kin) if count < 0 else count

    def scan(self, window: Bounds, kin: i64) -> i64:
        """Find boxes by a look at every record, which needs no hashing."""
        records, flags, kins, found = self.records, self.flags, self.kins, self.found
        count: i64 = 0
        for proxy in range(self.used):
            if boxes_touch(box_in(records, proxy), window) and flags[proxy] & IN_USE:
                found[count] = proxy
                count += i64(kin == NO_KIN or kins[proxy] != kin)
        return count
