"""Takes recognisable secrets out of recorded calls, since a case file is meant to be committed."""

import json
import re
from typing import Any

from llmtui.core.secret_positions import MARKER
from llmtui.core.secret_search import without_secrets
from llmtui.core.secrets import Masker

# A plain word, so that a masked command still parses as it did.
MASK = "MASKED_SECRET"


def scrubbed(data: Any, masker: Masker) -> Any:
    """Returns a JSON value without the secrets that `masker` knows, or that can be recognised."""
    text = json.dumps(data, ensure_ascii=False)
    if (masked := masker.mask_json(text)) != text:
        data = json.loads(re.sub(MARKER, lambda marker: marker[0] if marker[0] in text else MASK, masked))
    return without_secrets(data, lambda _: MASK, printed=False)
