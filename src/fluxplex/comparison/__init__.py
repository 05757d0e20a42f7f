"""The yardstick: fluid clustering beside its peers, on clean and damaged tables."""
