"""The folders that `export` writes, and what their readers need. Naming them imports nothing heavy."""

from importlib.util import find_spec
from pathlib import Path

from rejoinder.errors import Unavailable
from rejoinder.storage import MODEL_FOLDER, FolderKind

GRAPHS = {name: f"{name}.onnx" for name in ("encoder", "decoder", "output")}
WEIGHTS = "weights.safetensors"

EXPORTED_FOLDER = FolderKind(
    "exported model",
    "export.json",
    (*GRAPHS.values(), WEIGHTS, "tokenizer.json", "requirements.txt", "README.md"),
    version=1,
)
MERGED_FOLDER = FolderKind(
    "merged model",
    "merged.json",
    (
        *("config.json", "generation_config.json", "model.safetensors", "chat_template.jinja", "README.md"),
        *("tokenizer.json", "tokenizer_config.json", "tokenizer.model", "added_tokens.json"),
        *("special_tokens_map.json", "vocab.json", "merges.txt"),
    ),
    version=1,
)

REQUIREMENTS = """\
# To reply with this folder, without PyTorch. Then install rejoinder itself with pip's --no-deps.
chardet>=7.8
filelock>=3.25
numpy>=2
onnxruntime>=1.20
platformdirs>=4
rich>=13
safetensors>=0.5
tokenizers>=0.22,<1
typer>=0.16
# For --candidates
scipy>=1.13
# For serve
fastapi>=0.115
pydantic>=2.9
uvicorn[standard]>=0.34
"""


def is_marked(folder: Path, kind: FolderKind) -> bool:
    """Whether it claims to be of this kind, and not a model folder. `kind.open` tells whether it is."""
    return (folder / kind.manifest).is_file() and not (folder / MODEL_FOLDER.manifest).exists()


def check_full_install(folder: Path) -> None:
    if not find_spec("torch"):
        raise Unavailable(
            f"{folder} needs the full install, and this light one lacks PyTorch. Name an exported model, "
            "or install rejoinder again without --no-deps."
        )
