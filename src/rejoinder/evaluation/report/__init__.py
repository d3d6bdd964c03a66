"""Reports: one HTML file, made of sections of plain data."""
