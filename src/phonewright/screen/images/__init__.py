"""Screenshots: image search, comparison, OCR and marking. Most of it loads NumPy, so import it late."""
