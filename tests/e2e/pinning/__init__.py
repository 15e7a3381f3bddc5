"""The samples in tests/pinned, which every later release must read: making and opening them."""
