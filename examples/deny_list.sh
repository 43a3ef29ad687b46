#!/bin/sh
# A hook that only ever denies. It needs jq.
# Test it with: llmtui run --hook examples/deny_list.sh --silence safe

# Exit 2 denies the call. Any other failure would let it through.
command=$(jq -r '.tool_input.command // ""') || {
    echo "Cannot read the call. Is jq installed?" >&2
    exit 2
}

case $command in
*"rm -rf"* | *"git push --force"* | *"git reset --hard"* | *"| sh"* | *"| bash"*)
    echo "This command is on the deny list." >&2
    exit 2
    ;;
esac
