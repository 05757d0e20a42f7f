"""Whether a multiplex's λ2 is more than chance: null models, and λ2 of their draws."""
