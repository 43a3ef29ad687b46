"""A real Ollama server with two small models. The program and the models are kept in .real/."""

import fcntl
import os
import shutil
import socket
import subprocess
import tempfile
from typing import NamedTuple

import pytest

from tests.support import REPOSITORY, wait_until

CACHE = REPOSITORY / ".real"
MODELS = {
    "smollm2-360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
}
MODELFILE = '''FROM {folder}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
'''


class OllamaServer(NamedTuple):
    url: str
    models: list[str]  # the larger one first
    log: os.PathLike

    def requests_seen(self):
        """The number of requests in the server's own access log."""
        with open(self.log, errors="replace") as lines:
            return sum(line.startswith("[GIN] ") for line in lines)


def ollama_program():
    if program := shutil.which("ollama"):
        return program
    program = CACHE / "ollama" / "bin" / "ollama"
    if not program.exists():
        if not shutil.which("micromamba"):
            pytest.fail("These tests need ollama or micromamba on PATH.")
        install = ["micromamba", "create", "-y", "-q", "-p", CACHE / "ollama", "-c", "conda-forge"]
        subprocess.run([*install, "ollama=*=cpu*"], check=True)
    return program


def import_model(program, name, environment):
    from huggingface_hub import snapshot_download

    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        wanted = ["config.json", "*token*.json", "vocab.json", "merges.txt", "model.safetensors"]
        snapshot_download(MODELS[name], local_dir=folder, allow_patterns=wanted)
        with open(f"{folder}/Modelfile", "w") as modelfile:
            modelfile.write(MODELFILE.format(folder=folder))
        create = [program, "create", name, "-q", "q8_0", "-f", modelfile.name]
        done = subprocess.run(create, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def ollama_server(tmp_path_factory):
    """Mark its tests `pytest.mark.timeout(..., func_only=True)`: the first use downloads about 1 GB."""
    CACHE.mkdir(exist_ok=True)
    home = tmp_path_factory.mktemp("ollama")
    url = f"http://127.0.0.1:{free_port()}"
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": url,
        "OLLAMA_MODELS": str(CACHE / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",  # another test run may be importing into the same folder
    }
    with (CACHE / "ollama.lock").open("w") as lock, (home / "log").open("w") as log:
        fcntl.flock(lock, fcntl.LOCK_EX)
        program = ollama_program()
        with subprocess.Popen([program, "serve"], env=environment, stdout=log, stderr=log) as server:

            def listed():
                return subprocess.run(
                    [program, "list"], env=environment, capture_output=True, text=True
                ).stdout

            try:
                present = wait_until(listed, seconds=60)
                for name in MODELS:
                    if name not in present:
                        import_model(program, name, environment)
                fcntl.flock(lock, fcntl.LOCK_UN)
                yield OllamaServer(url, list(MODELS), home / "log")
            finally:
                server.terminate()
