"""Search, where-used and lineage over the files as they are now."""
