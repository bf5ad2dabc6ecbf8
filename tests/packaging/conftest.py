import sys
from pathlib import Path

# The folder is no package, because a library has its name; its scripts import each other directly.
sys.path.append(str(Path(__file__).parents[2] / "packaging"))
