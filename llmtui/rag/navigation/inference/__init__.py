"""Works out what names and expressions stand for, from the facts of each file."""
