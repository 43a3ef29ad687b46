"""Where-used beside the language servers of pyright, TypeScript and gopls."""
