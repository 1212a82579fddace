"""Levels from Tiled, LDtk and CSV files, turned into components and pictures.

The readers, tiled/ and ldtk.py, put a file into the plain data of model.py. A Level makes
components from that with spawning.py, and Surfaces with drawing.py.
"""
