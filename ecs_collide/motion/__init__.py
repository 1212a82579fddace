"""Moving entities as far as solid shapes allow."""
