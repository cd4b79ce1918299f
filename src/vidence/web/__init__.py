"""The page and its JSON routes. `vidence serve` runs them."""
