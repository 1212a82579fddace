"""Reading Tiled maps, tilesets and templates into the model."""
