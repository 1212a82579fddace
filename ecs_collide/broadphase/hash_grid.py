"""A spatial hash: one uniform grid of hashed cells, so that the world has no bounds.

Proxies that have moved are hashed again only when a search needs that.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ..geometry.scalars import Bounds
from .chains import Chains, Walk
from .proxies import IN_USE, NO_KIN, STALE, Proxies, box_in, boxes_touch, move_proxy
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
    def __init__(self, cell_size: float, is_mixed: bool, has_spines: bool) -> None:
        super().__init__()
        # Whether its entries differ in their layer rules, and whether each has a Spine.
        self.is_mixed: Final = is_mixed
        self.has_spines: Final = has_spines
        self.has_kin = False
        self.cell_size: Final = cell_size
        # Upper bounds on the boxes' sizes.
        self.widest = self.tallest = 0.0
        self.entries: list[Entry | None] = []
        self.chains: Final = Chains(cell_size)
        self.walk: Final = Walk(1)
        # The proxies that the latest search found.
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
            self.kins[proxy], self.has_kin = kin, True
            self.chains.unlink(proxy)

    def remove(self, entry: Entry) -> None:
        self.chains.unlink(entry.proxy)
        self.free(entry.proxy)
        self.entries[entry.proxy] = entry.grid = None

    def rehash(self) -> None:
        """Bring the chains up to date."""
        chains = self.chains
        is_outgrown = self.used > len(chains.boxes) or self.has_kin != (len(chains.jumps) > 0)
        if is_outgrown or 3 * self.stale_count > self.used:
            self.rehash_all()
        for i in range(self.stale_count):
            proxy = i64(self.stale[i])
            self.clear_flags(proxy, STALE)
            chains.unlink(proxy)
            chains.link(self, proxy, proxy + 1)
        self.stale_count = 0

    def rehash_all(self) -> None:
        self.unhash_all()
        self.chains.link(self, 0, self.used)

    def unhash_all(self) -> None:
        """The caller must link them all again."""
        self.chains.clear(self.used, self.has_kin)
        flags, self.stale_count = self.flags, 0
        for proxy in range(len(flags)):
            flags[proxy] &= 255 - STALE

    def search_cost(self, width: float, height: float) -> float:
        columns = (width + self.widest) / self.cell_size + 1.0
        rows = (height + self.tallest) / self.cell_size + 1.0
        return min(columns * rows * _CELL_COST, float(self.used))

    def search_except(self, window: Bounds, kin: i64) -> i64:
        """Put the proxies whose boxes touch a window in `found`, less a kin, and count them."""
        if self.search_cost(window[2] - window[0], window[3] - window[1]) >= float(self.used):
            return self.scan(window, kin)
        self.rehash()
        walk, records = self.walk, self.records
        walk.kins[0], walk.count = kin, 0
        if not walk.add(self.chains, 0, window):
            return self.scan(window, kin)
        while walk.waiting > 0:
            walk.step(self.chains, self.kins)
        found = self.found = walk.found
        count: i64 = 0
        for i in range(walk.count):
            proxy = found[count] = found[i]
            count += i64(boxes_touch(box_in(records, proxy), window))
        return self._keep_near_spines(window, count)

    def scan(self, window: Bounds, kin: i64) -> i64:
        """As `search_except`, by a look at every record. It needs no hashing."""
        if len(self.found) < self.used:
            self.found = vec[i64]([0] * (2 * self.used))
        records, flags, kins, found = self.records, self.flags, self.kins, self.found
        count: i64 = 0
        for proxy in range(self.used):
            if boxes_touch(box_in(records, proxy), window) and flags[proxy] & IN_USE:
                found[count] = proxy
                count += i64(kin == NO_KIN or kins[proxy] != kin)
        return self._keep_near_spines(window, count)

    def _keep_near_spines(self, window: Bounds, count: i64) -> i64:
        if not self.has_spines:
            return count
        kept: i64 = 0
        for i in range(count):
            proxy = self.found[kept] = self.found[i]
            x, y = self.place(proxy)
            spine = self.entry(proxy).spine
            kept += i64(spine is None or not spine.misses(x, y, window))
        return kept
