"""The MCP server, which gives an agent the status of each index and the three queries."""
