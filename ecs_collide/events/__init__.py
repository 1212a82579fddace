"""Turning a frame's pairs into enter, hit and exit events."""
