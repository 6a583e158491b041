"""Copies the part of a Dask graph that makes some chunks, so that a later pass makes them again.

A chunk that two passes shared would stay in memory between them, and so would all the others. Dask's own `bind` and
`clone` miss the keys inside the tasks of a sliced or rechunked array.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

from dask.core import get_dependencies, istask
from dask.task_spec import GraphNode, Task, TaskRef
from dask.tokenize import tokenize
from dask.utils import key_split

Key: TypeAlias = Any
Tasks: TypeAlias = dict[Key, Any]

# How the names of small results start. Making those again would repeat every earlier pass.
MEASURED = "cutone-measured"
GATE = f"{MEASURED}-gate"


def read_again(graph: Tasks, groups: Iterable[tuple[list[Key], list[Key]]], token: str) -> dict[Key, Key]:
    """Adds the copies to the `graph`, and gives the new key of each task that has one.

    A group is the keys of some chunks, and the keys that their reading has to wait for. It also waits for the measures
    that the chunks depend on, or one array would pile up while another is measured.
    """
    names: dict[Key, Key] = {}
    gates: dict[frozenset[Key], str] = {}
    for chunks, awaited in groups:
        needs, measures = unnamed_ancestors(graph, chunks, names)
        waits = frozenset(awaited) | measures
        if waits not in gates:
            gates[waits] = tokenize(token, sorted(map(str, waits)))
            graph[f"{GATE}-{gates[waits]}"] = Task(f"{GATE}-{gates[waits]}", nothing, *map(TaskRef, waits))
        gate = f"{GATE}-{gates[waits]}"
        for key in needs:
            # A scheduler holds back the first tasks of a graph only if many share a name and wait for few.
            names[key] = (f"{key_split(name_of(key))}-{gates[waits]}", *(key if type(key) is tuple else [key]))
        for key, inputs in needs.items():
            renamed = {each: names[each] for each in inputs if each in names}
            renamed |= {each: gate for each in inputs if name_of(each).startswith(GATE)}
            task = with_keys(graph[key], {**renamed, key: names[key]}, names[key])
            graph[names[key]] = task if renamed or not waits else (after, gate, task)
    return names


def unnamed_ancestors(
    graph: Mapping[Key, Any], chunks: list[Key], names: Mapping[Key, Key]
) -> tuple[dict[Key, set[Key]], set[Key]]:
    """The tasks that are still to be copied, each with its inputs, and the measures among those."""
    needs: dict[Key, set[Key]] = {}
    measures, left = set(), list(chunks)
    while left:
        if (key := left.pop()) in needs or key in names or key not in graph:
            continue
        if name_of(key).startswith(MEASURED):
            measures.add(key)
            continue
        task = graph[key]
        inputs = set(task.dependencies if isinstance(task, GraphNode) else get_dependencies(graph, key))
        is_data = isinstance(task, TaskRef) or key in inputs or not (inputs or istask(task))
        # A cluster knows the barrier of a peer-to-peer rechunking by its key, and hands out each chunk once.
        if not is_data and not any(getattr(graph.get(each), "block_fusion", False) for each in inputs):
            needs[key] = inputs
            left.extend(inputs)
    return needs, measures


def with_keys(task: Any, names: dict[Key, Key], key: Key = None) -> Any:  # noqa: ANN401
    """A task is a node, or in the older spelling nested tuples and lists with bare keys."""
    if isinstance(task, (GraphNode, TaskRef)):
        return task.substitute(names, key=key)
    if is_among(task, names):
        return names[task]
    if type(task) in (tuple, list):
        return type(task)(with_keys(each, names) for each in task)
    if type(task) is dict:
        nodes = (GraphNode, TaskRef)
        return {name: with_keys(each, names) if isinstance(each, nodes) else each for name, each in task.items()}
    return task


def is_among(value: Hashable, keys: Mapping[Key, Key]) -> bool:
    try:
        return isinstance(value, (str, tuple)) and value in keys
    except TypeError:  # A tuple with a list or an array in it
        return False


def name_of(key: Key) -> str:
    return str(key[0] if type(key) is tuple else key)


def nothing(*_: object) -> None:
    return None


def after(_: None, chunk: object) -> object:
    return chunk
