"""The store, the index stages, search and captions."""
