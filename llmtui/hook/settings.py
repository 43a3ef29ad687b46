"""What the hook's configuration holds. Reading it takes imports that a call with no file does without."""

from typing import NamedTuple

from llmtui.hook.rules.schema import Rule


class ModelSettings(NamedTuple):
    model: str | None = None
    endpoint: str | None = None
    api_key_env: str | None = None
    timeout: float = 30
    retries: int = 1
    temperature: float = 0
    max_tokens: int | None = None
    system_prompt: str | None = None
    on_safe: str | None = None
    on_unsafe: str | None = None
    on_unknown: str | None = None


class Config(NamedTuple):
    rules: tuple[Rule, ...] = ()
    llm: ModelSettings = ModelSettings()
    lifted: tuple[tuple[str, int], ...] = ()
    """The id of each built-in rule that the file lifts, and the level that is left of it."""

    @property
    def model(self) -> str | None:
        return self.llm.model
