"""The tasks of a call whose arrays are cut alike.

For each whole and pass, tasks measure the chunks, add the tallies and conclude a state. The last state maps the chunks,
or is the measure. A whole of one chunk is an ordinary call.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from math import prod
from typing import TypeAlias

import dask.array
import numpy as np
from dask.array.utils import meta_from_array
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef
from dask.tokenize import tokenize

from . import _chunk_tasks as work
from ._chunk_tasks import Whole
from ._chunks import Blocks, Chunks, Cuts
from ._frameworks import Shape
from ._no_data import NoData
from ._pieces import Outline, Plan
from ._rereading import MEASURED, Key, Tasks, read_again
from ._types import Array
from ._wrapped import Call, is_instance

# The key of each whole's latest state
States: TypeAlias = dict[Shape, Key]

TALLIES_PER_SUM = 8
# From here on, only the stages have counts that are wide enough.
LARGEST_CALL = 2**31


class Graph:
    """The tasks for one source. An entry of a list is `within` a whole, with its index there and the list's token."""

    def __init__(
        self,
        call: Call,
        plan: Plan,
        arrays: dict[str, Blocks],
        no_data: NoData | None,
        within: tuple[Outline, int, str] | None = None,
    ) -> None:
        self.plan, self.arrays, self.within = plan, arrays, within
        source, self.source = arrays["image"].array, Cuts(arrays["image"], plan.separate)
        names = {name: blocks.array.name for name, blocks in arrays.items()}
        self.token = tokenize(call.name, call.options, call.arguments, names, no_data, within)
        self.name = f"{'cutone' if plan.is_image else MEASURED}-{call.name}-{self.token}"
        self.is_on_gpu = is_instance(meta_from_array(source), "cupy", "ndarray")

        counts = [blocks.array.numblocks for blocks in arrays.values() if blocks.is_pixelwise]
        is_cut = any(each[at] > 1 for each in counts for at, own in enumerate(plan.separate) if not own)
        is_large = prod(source.chunksize) >= LARGEST_CALL
        self.is_staged = plan.passes > 0 and source.size > 0 and bool(is_cut or within or is_large)
        self.reference = Cuts(arrays["reference"], plan.separate) if self.is_staged and plan.reference_passes else None
        # The names of the arrays that go with a chunk of the reference, with one of the source, and with a state
        self.of_reference = tuple(name for name in arrays if self.reference and name.startswith("reference"))
        self.of_source = tuple(name for name in arrays if name not in self.of_reference)
        self.small = tuple(name for name in arrays if not arrays[name].is_pixelwise)

        # A block of four of many bands is not colour and alpha.
        axis = plan.layout.find("C")
        if "keep_alpha" in call.arguments and axis >= 0 and plan.separate[axis] and source.numblocks[axis] > 1:
            call = call.with_arguments(keep_alpha=False)
        self.wholes = {at: self.whole(call, at, no_data) for at in self.source.wholes()}

    def whole(self, call: Call, at: Shape, no_data: NoData | None) -> Whole:
        limits = call.arguments.get("clip_limit")
        if isinstance(limits, (list, tuple)) and len(limits) > 1:
            axes = [axis for axis, role in enumerate(self.plan.layout) if role == "N"]
            spans, shape = self.source.spans(at), self.source.blocks.array.shape
            places = np.ravel_multi_index(np.ix_(*(spans[axis] for axis in axes)), [shape[axis] for axis in axes])
            call = call.with_arguments(clip_limit=[limits[place] for place in np.ravel(places)])
        source = self.within[0] if self.within else self.source.outline(at)
        return Whole(call, source, no_data, self.reference.outline(at) if self.reference else None)

    def origin(self, piece: Shape) -> Shape:
        first, *others = self.source.origin(piece)
        return (self.within[1] if self.within else first, *others)

    def read(self, tasks: Tasks, number: int, states: States) -> dict[Key, Key]:
        """The keys under which the pass of that number gets the chunks."""
        groups = []
        for at in self.wholes:
            names = [name for name in self.of_source if name not in self.small]
            chunks = [self.arrays[name].key(piece) for piece in self.source.pieces(at) for name in names]
            if self.reference and number in self.plan.reference_passes:
                pieces = self.reference.pieces(at)
                chunks += [self.arrays[name].key(piece) for piece in pieces for name in self.of_reference]
            awaited = [blocks.key(at) for blocks in self.arrays.values() if blocks.is_awaited]
            groups.append((chunks, [states[at]] if states else awaited))
        return read_again(tasks, groups, f"{self.token}-{number}")

    def chunks(self, names: Iterable[str], index: Shape, renamed: dict[Key, Key]) -> list[TaskRef]:
        keys = {name: self.arrays[name].key(index) for name in names}
        return [TaskRef(key if name in self.small else renamed.get(key, key)) for name, key in keys.items()]

    def add_tallies(self, tasks: Tasks, number: int, states: States) -> dict[Shape, list[Key]]:
        renamed, token = self.read(tasks, number, states), tokenize(self.token, number)
        tallies: dict[Shape, list[Key]] = {at: [] for at in self.wholes}
        of_references: dict[object, Key] = {}
        for at, whole in self.wholes.items():
            state = TaskRef(states[at]) if states else b""
            parts: dict[Shape, Key] = {}
            for piece in self.source.pieces(at):
                inputs = (self.origin(piece), state, self.of_source, *self.chunks(self.of_source, piece, renamed))
                parts[piece] = add(tasks, (f"cutone-tally-{token}", *piece), work.run_piece, whole, "measure", *inputs)
            tallies[at].append(add_sum(tasks, parts, (f"cutone-source-sum-{token}", *at)))
            if not self.reference or number not in self.plan.reference_passes:
                continue
            # At first, wholes of one shape would each find the same in a reference that they share.
            alike = at if states else (self.reference.blocks.place(at), whole.source)
            if alike not in of_references:
                names, parts = ("image", "mask")[: len(self.of_reference)], {}
                for piece in self.reference.pieces(at):
                    chunks = self.chunks(self.of_reference, piece, renamed)
                    inputs = (self.reference.origin(piece), state, names, *chunks)
                    key = (f"cutone-reference-{token}", *at, *piece)
                    parts[piece] = add(tasks, key, work.run_piece, whole, "measure_reference", *inputs)
                of_references[alike] = add_sum(tasks, parts, (f"cutone-reference-sum-{token}", *at))
            tallies[at].append(of_references[alike])
        return tallies

    def add_state(self, tasks: Tasks, token: str, at: Shape, tallies: list[Key], states: States) -> Key:
        parts: dict[Shape, Key] = {(index,): key for index, key in enumerate(tallies)}
        total = TaskRef(add_sum(tasks, parts, (f"cutone-sum-{token}", *at)))
        inputs = (TaskRef(states[at]) if states else b"", total, self.small, *self.chunks(self.small, at, {}))
        return add(tasks, (f"{MEASURED}-{token}", *at), work.conclude, self.wholes[at], *inputs)

    def result_chunks(self) -> Chunks:
        chunks, plan = self.source.chunks, self.plan
        return tuple(
            chunks[axis]
            if axis is not None and sum(chunks[axis]) == size and (plan.is_image or plan.separate[axis])
            else (size,)
            for size, axis in zip(plan.result.shape, plan.axes, strict=True)
        )

    def last_tasks(self, states: States, renamed: dict[Key, Key]) -> Tasks:
        tasks: Tasks = {}
        for places in product(*map(enumerate, self.result_chunks())):
            index, result = [at for at, _ in places], Outline(tuple(size for _, size in places), self.plan.result.dtype)
            key, followed = (self.name, *index), dict(zip(self.plan.axes, index, strict=True))
            if 0 in result.shape:
                add(tasks, key, work.empty, result, self.is_on_gpu)
                continue
            piece = tuple(followed.get(axis, 0) for axis in range(len(self.plan.layout)))
            at = self.source.whole_of(piece)
            whole, inputs = self.wholes[at], (self.of_source, *self.chunks(self.of_source, piece, renamed))
            if not self.is_staged:
                add(tasks, key, work.run_whole, whole, *inputs)
            elif self.plan.is_image:
                add(tasks, key, work.run_piece, whole, "apply", self.origin(piece), TaskRef(states[at]), *inputs)
            else:
                add(tasks, key, work.measure, whole, TaskRef(states[at]), result, self.is_on_gpu)
        return tasks

    def array_of(self, graph: HighLevelGraph) -> dask.array.Array:
        result = self.plan.result
        meta = work.empty(Outline((0,) * len(result.shape), result.dtype), self.is_on_gpu)
        marked = [each.array for name, each in self.arrays.items() if not name.startswith(("mask", "reference"))]
        if self.plan.is_image and any(np.ma.isMaskedArray(meta_from_array(array)) for array in marked):
            meta = np.ma.MaskedArray(meta)
        return dask.array.Array(graph, self.name, self.result_chunks(), meta=meta)


def results_of(graphs: list[Graph]) -> list[dask.array.Array]:
    """Several graphs are the entries of a list. They have one whole, and so one measure."""
    first, blocks = graphs[0], [each for graph in graphs for each in graph.arrays.values()]
    arrays: list[Array] = [each.array for each in blocks]
    upstream = HighLevelGraph.merge(*(array.dask for array in arrays))
    follows_measure = len(arrays) > 1 and any(str(name).startswith(MEASURED) for name in upstream.layers)
    if not (first.is_staged or follows_measure or any(each.is_awaited for each in blocks)):
        return [first.array_of(HighLevelGraph.from_collections(first.name, first.last_tasks({}, {}), arrays))]

    keys = {(array.name, *at) for array in arrays for at in np.ndindex(array.numblocks)}
    tasks: Tasks = dict(upstream.cull(keys).to_dict())
    states: States = {}
    for number in range(first.plan.passes if first.is_staged else 0):
        token, tallies = tokenize(first.token, number), [graph.add_tallies(tasks, number, states) for graph in graphs]
        states = {
            at: first.add_state(tasks, token, at, [key for each in tallies for key in each[at]], states)
            for at in first.wholes
        }
    graphs = graphs if first.plan.is_image else [first]
    is_read = first.plan.is_image or not first.is_staged
    lasts = [each.last_tasks(states, each.read(tasks, -1, states) if is_read else {}) for each in graphs]
    # One layer has all that is needed, so that no fusing of other layers can take a key away.
    below = f"{MEASURED}-passes-{first.token}"
    return [
        each.array_of(HighLevelGraph({below: tasks, each.name: last}, {below: set(), each.name: {below}}))
        for each, last in zip(graphs, lasts, strict=True)
    ]


def add_sum(tasks: Tasks, parts: Mapping[Shape, Key], name: tuple[object, ...]) -> Key:
    """Adds neighbours first. Dask works in the order of the sums, and meanwhile holds what neighbours share."""
    while len(parts) > 1:
        cut_axes = sum(len(set(axis)) > 1 for axis in zip(*parts, strict=True))
        side = max(round(TALLIES_PER_SUM ** (1 / cut_axes)), 2)
        groups: defaultdict[Shape, list[TaskRef]] = defaultdict(list)
        for place, key in parts.items():
            groups[tuple(at // side for at in place)].append(TaskRef(key))
        parts = {at: add(tasks, (*name, len(parts), *at), work.add_tallies, *groups[at]) for at in groups}
    return next(iter(parts.values()))


def add(tasks: Tasks, key: Key, function: Callable[..., object], *arguments: object) -> Key:
    tasks[key] = Task(key, function, *arguments)
    return key
