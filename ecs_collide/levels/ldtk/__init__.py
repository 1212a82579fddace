"""Reading LDtk projects into the model."""
