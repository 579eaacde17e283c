"""The thermal channel's part of the pages."""
