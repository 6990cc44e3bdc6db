"""Which evidence matters. Pure functions: no model runs here."""
