"""Saving a world and bringing it back.

A saved world is three things: which component objects each entity has, the values in those objects,
and the processors' memory as plain data. All else in a CollisionWorld is a cache, which catches up
with a restore as it does with any change that a game makes.
"""
