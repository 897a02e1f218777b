"""What the runtime is asked to do, as plain data."""

from pathlib import Path
from typing import NamedTuple, TypeAlias


class Build(NamedTuple):
    """A program: an OpenCL C file and its macros."""

    path: Path
    macros: tuple[tuple[str, int | str], ...]
    include_dir: Path  # searched after the folder of the file that includes

    @property
    def options(self) -> tuple[str, ...]:
        # Without -w, PoCL counts its warnings on the user's terminal.
        return ("-cl-std=CL1.2", "-w", *(f"-D{name}={value}" for name, value in self.macros))

    def source(self) -> str:
        """The text to compile. Includes are expanded here, so that they are part of cache keys."""
        seen: set[Path] = set()

        def expand(path: Path) -> list[str]:
            if path in seen:
                return []
            seen.add(path)
            lines = [f'#line 1 "{path.name}"']
            for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
                if line.startswith('#include "'):
                    name = line.split('"')[1]
                    folder = path.parent if (path.parent / name).exists() else self.include_dir
                    lines += [
                        *expand((folder / name).resolve()),
                        f'#line {number + 1} "{path.name}"',
                    ]
                else:
                    lines.append(line)
            return lines

        return "\n".join(expand(self.path)) + "\n"


class Buffer(NamedTuple):
    """One of a run's buffers: its operands in order, and then its scratch buffers."""

    number: int


# The queue's own buffer, in which the tasks of a launch settle who does what: see affinity.cl.
# A GPU's work-groups count themselves in it.
AFFINITY, MAX_TASKS = Buffer(-1), 1024
AFFINITY_BYTES = 4 * (1 + 2 * MAX_TASKS)


class LocalMemory(NamedTuple):
    """A `local` pointer argument."""

    nbytes: int


class Packed(NamedTuple):
    """A buffer filled once from a constant operand. `commands` get the operand, and then it."""

    operand: str
    nbytes: int
    commands: "Commands"


Argument: TypeAlias = bytes | Buffer | LocalMemory | Packed | None


class Launch(NamedTuple):
    build: Build
    kernel: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    arguments: tuple[Argument, ...]


class Limits(NamedTuple):
    """What the driver says of a compiled kernel."""

    max_group: int  # it may be less than the device's, as when the kernel needs many registers
    local_memory: int  # the bytes that it takes


class Commands(NamedTuple):
    """Launches to enqueue in order, and the size in bytes of each scratch buffer."""

    steps: tuple[Launch, ...] = ()
    scratch: tuple[int, ...] = ()
