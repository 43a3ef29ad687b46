"""The gateway: the door for programs in any language. Only `server` and what it imports load aiohttp."""
