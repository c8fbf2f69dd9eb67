"""Cross-validation on the papers' datasets, and the choice of the tuned presets."""
