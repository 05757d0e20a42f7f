"""`improve` against exhaustive search and the greedy rule, both on dense matrices."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from fluxplex import InputError, Multiplex, analyze, improve
from fluxplex.multiplex.advice import search

QUESTIONS = [
    {},
    {"coupling": 1.5, "topology": "chain"},
    {"copies": "present"},
    {"coupling": 2, "copies": "present", "rates": {"b": 3}},
    {"rates": {"a": 0.5}},
]


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(search, "_PATIENCE", 3)
    monkeypatch.setattr(search, "BUDGET", 1.5)


def network(seed, size=8, density=0.3, directed=""):
    """Two weighted layers that are connected together. `directed` names those with arcs."""
    rng = np.random.default_rng(seed)
    while True:
        layers = {}
        for name in "ab":
            links = (rng.random((size, size)) < density) * rng.uniform(0.5, 2, (size, size))
            np.fill_diagonal(links, 0)
            layers[name] = links if name in directed else np.triu(links) + np.triu(links).T
        if gap(layers):
            return layers


def gap(layers, coupling=None, topology="all", copies="all", rates=None):
    """λ2 by the definition, for one or two layers."""
    scaled = [x * (rates or {}).get(name, 1) for name, x in layers.items()]
    present = np.array([(x + x.T).any(0) | (copies == "all") for x in scaled])
    laplacians = [np.diag(x.sum(1)) - x for x in scaled]
    if coupling:
        both = np.diag(present.all(0) * coupling)
        matrix = np.block([[laplacians[0] + both, -both], [-both, laplacians[1] + both]])
        matrix = matrix[np.ix_(present.ravel(), present.ravel())]
    else:
        kept = present.any(0)
        matrix = sum(laplacians)[np.ix_(kept, kept)] / present.sum(0)[kept, None]
    value = np.sort(np.linalg.eigvals(matrix).real)[1]
    return value if value > 1e-7 else 0


def applied(layers, links, remove=False):
    changed = {name: x.copy() for name, x in layers.items()}
    for name, i, j in links:
        for a, b in [(i, j), (j, i)] if (layers[name] == layers[name].T).all() else [(i, j)]:
            assert bool(changed[name][a, b]) == remove
            changed[name][a, b] = 0 if remove else 1
    return changed


def possible(layers, remove=False, copies="all", **_):
    for name, x in layers.items():
        nodes = np.flatnonzero((x + x.T).any(0) | (copies == "all"))
        pairs = combinations if (x == x.T).all() else permutations
        yield from ((name, i, j) for i, j in pairs(nodes, 2) if bool(x[i, j]) == remove)


def chosen(advice):
    return [(link.layer, int(link.source), int(link.target)) for link in advice.links]


def assert_exact(advice, layers, **question):
    links, remove = chosen(advice), advice.goal == "remove"
    steps = [gap(applied(layers, links[:k], remove), **question) for k in range(len(links) + 1)]
    assert [advice.before, *(x.lambda2 for x in advice.links)] == pytest.approx(steps, rel=1e-6)
    again = analyze(advice.multiplex, **question)
    assert (again.lambda2, again.verdict) == (pytest.approx(advice.after), advice.verdict_after)


def is_faster(layers, coupling=None, topology="all", **question):
    best = max(gap({name: x}, **question) for name, x in layers.items())
    return 0 < best * (1 + 1e-7) < gap(layers, coupling, **question)


@pytest.mark.slow
@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(("count", "directed"), [(1, ""), (2, ""), (1, "ab"), (1, "a")])
def test_adding_matches_exhaustive_search(question, count, directed):
    layers = network(count, directed=directed)
    advice = improve(Multiplex.from_layers(layers), add=count, **question)
    assert_exact(advice, layers, **question)
    sets = combinations(possible(layers, **question), count)
    assert advice.after == pytest.approx(max(gap(applied(layers, x), **question) for x in sets))


@pytest.mark.slow
@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(("count", "directed"), [(1, ""), (2, ""), (1, "ab"), (2, "a")])
def test_removing_matches_exhaustive_search(question, count, directed):
    layers = network(5 + count, directed=directed)
    advice = improve(Multiplex.from_layers(layers), remove=count, **question)
    assert_exact(advice, layers, **question)
    rests = (applied(layers, x, True) for x in combinations(possible(layers, True), count))
    gaps = [gap(x, **question) for x in rests if gap(x)]
    assert advice.after == pytest.approx(min(gaps))


@pytest.mark.slow
@pytest.mark.parametrize("directed", ["", "a", "ab"])
def test_bridges_are_the_links_whose_loss_disconnects(directed):
    seen = 0
    for seed in range(6):
        layers = network(seed, 12, 0.1, directed)
        advice = improve(Multiplex.from_layers(layers), remove=1)
        found = {(x.layer, int(x.source), int(x.target)): x for x in advice.bridges}
        cuts = {x for x in possible(layers, True) if not gap(applied(layers, [x], True))}
        assert set(found) == cuts and not cuts & set(chosen(advice))
        counts = [bridge.cut_off for bridge in advice.bridges]
        assert counts == sorted(counts, reverse=True)
        for link, bridge in found.items():
            graph = nx.DiGraph(sum(applied(layers, [link], True).values()))
            sinks = [min(part) for part in nx.attracting_components(graph)]
            basins = [nx.ancestors(graph, sink) | {sink} for sink in sinks]
            sides = [set(graph) - basin for basin in basins]
            nodes = set(map(int, bridge.nodes))
            assert any(len(side) == bridge.cut_off and nodes <= side for side in sides)
        seen += len(cuts)
    assert seen > 5


def test_removals_thin_a_cut_that_no_single_link_betrays():
    """Two cliques share four links. A pendant triangle has the slowest mode, but less to lose."""
    graph = nx.disjoint_union(nx.complete_graph(12), nx.complete_graph(12))
    graph.add_edges_from([(0, 12), (1, 13), (2, 14), (3, 15)])
    graph.add_edges_from([(24, 5), (24, 6)], weight=0.25)
    advice = improve(Multiplex.from_layers([graph, nx.empty_graph(25)]), remove=3)
    assert all(int(x.source) < 12 <= int(x.target) < 24 for x in advice.links)


def greedy(layers, count):
    layers = {name: x.copy() for name, x in layers.items()}
    for _ in range(count):
        total = sum(layers.values())
        vector = np.linalg.eigh(np.diag(total.sum(1)) - total)[1][:, 1]
        slopes = np.subtract.outer(vector, vector) ** 2 * (total == 0)
        i, j = np.unravel_index(slopes.argmax(), slopes.shape)
        layers["a"][i, j] = layers["a"][j, i] = 1
    return gap(layers)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [500, 10], ids=["dense", "sparse"])
@pytest.mark.parametrize(
    "make",
    [
        lambda seed: nx.connected_watts_strogatz_graph(90, 4, 0.02, seed=seed),
        lambda seed: nx.barabasi_albert_graph(90, 1, seed=seed),
    ],
)
def test_never_below_the_greedy_rule(monkeypatch, make, rows):
    monkeypatch.setattr(search, "_DENSE_ROWS", rows)
    layers = {name: nx.to_numpy_array(make(seed), range(90)) for seed, name in enumerate("ab")}
    advice = improve(Multiplex.from_layers(layers), add=6)
    assert_exact(advice, layers)
    assert advice.after > greedy(layers, 6)


@pytest.mark.slow
@pytest.mark.parametrize("directed", ["", "a"])
@pytest.mark.parametrize("goal", [{"add": 2}, {"remove": 2}, {"until_faster": True}])
@pytest.mark.parametrize("question", [{}, QUESTIONS[3]])
def test_the_search_for_large_networks_comes_near_that_for_small(
    monkeypatch, question, goal, directed
):
    layers = network(3, 30, 0.12, directed)
    layers["b"] += 0.3 * nx.to_numpy_array(nx.cycle_graph(30))
    small = improve(multiplex := Multiplex.from_layers(layers), **goal, **question)
    monkeypatch.setattr(search, "_DENSE_ROWS", 0)
    monkeypatch.setattr(search, "_DENSE_DIRECTED_ROWS", 0)
    large = improve(multiplex, **goal, **question)
    assert_exact(large, layers, **question)
    if "until_faster" in goal:
        assert large.verdict_after == small.verdict_after
    else:
        assert (large.after - large.before) / (small.after - small.before) > 0.6


@pytest.mark.slow
@pytest.mark.parametrize("question", [{}, {"coupling": 6}, {"copies": "present"}])
@pytest.mark.parametrize("directed", ["", "ab"])
def test_until_faster_needs_no_more_links_than_exhaustive_search(question, directed):
    networks = (network(seed, 6, 0.5, directed) for seed in range(100))
    slower = (
        x for x in networks if analyze(Multiplex.from_layers(x), **question).verdict == "slower"
    )
    for layers, _ in zip(slower, range(3), strict=False):
        advice = improve(Multiplex.from_layers(layers), until_faster=True, **question)
        assert_exact(advice, layers, **question)
        links = list(possible(layers, **question))
        fewer = range(1, min(len(advice.links) or 3, 3))
        assert not any(
            is_faster(applied(layers, x), **question) for k in fewer for x in combinations(links, k)
        )
        assert is_faster(applied(layers, chosen(advice)), **question) == bool(advice.links)


def test_until_faster_parts_two_equal_layers():
    path = nx.path_graph(9)
    advice = improve(Multiplex.from_layers([path, path]), until_faster=True)
    assert (advice.verdict_before, advice.verdict_after) == ("tie", "faster")
    assert {link.layer for link in advice.links} == {"1", "2"}


@pytest.mark.parametrize(
    ("layers", "options", "verdict", "note"),
    [
        ([nx.cycle_graph(6), nx.path_graph(6)], {"coupling": 0.4}, "slower", "coupling of 0.5,"),
        ([nx.complete_graph(4), nx.path_graph(4)], {}, "slower", "None was found"),
        ([nx.Graph([(0, 1)]), nx.Graph([(1, 2)])], {}, "connects", "trivially"),
        ([nx.star_graph(2), nx.path_graph(3)], {}, "faster", ""),
    ],
)
def test_until_faster_says_when_it_adds_nothing(layers, options, verdict, note):
    advice = improve(Multiplex.from_layers(layers), until_faster=True, **options)
    assert not advice.links and advice.verdict_after == verdict and note in " ".join(advice.notes)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("copies", ["all", "present"])
def test_a_disconnected_network_is_joined_first(kind, copies):
    layers = [kind([(0, 1), (1, 2), (2, 0), (3, 4)]), kind([(0, 1), (5, 6)])]
    multiplex = Multiplex.from_layers(layers)
    advice = improve(multiplex, add=3, copies=copies)
    assert [link.lambda2 > 0 for link in advice.links] == [False, True, True]
    short = improve(multiplex, add=1, copies=copies)
    assert short.after == 0 and "takes 2 links" in short.notes[0]
    listed = [(2, 1, "2"), (4, 0), (4, 3, "2"), (6, 3)]
    joined = improve(multiplex, add=2, candidates=listed, copies=copies)
    assert joined.after > 0
    with pytest.raises(InputError, match="--nodes largest"):
        improve(multiplex, remove=1, copies=copies)


@pytest.mark.filterwarnings("error")
def test_a_network_without_any_edge():
    empty = Multiplex.from_layers(np.zeros((2, 2, 2)))
    assert [link.lambda2 for link in improve(empty, add=2).links] == pytest.approx([1, 2])
    with pytest.raises(InputError, match="no copies are present"):
        improve(empty, add=1, copies="present")


def test_a_repeated_lambda2_is_lifted_whole():
    """A cycle's λ2 is double, so no one link moves it. Two crossed diameters do."""
    cycle = nx.to_numpy_array(nx.cycle_graph(8))
    layers = {"a": cycle, "b": cycle}
    advice = improve(Multiplex.from_layers(layers), add=2)
    assert advice.links[0].lambda2 == pytest.approx(advice.before)
    assert advice.after == pytest.approx(
        max(gap(applied(layers, x)) for x in combinations(possible(layers), 2))
    )


def test_candidates_bring_their_layers_and_weights_and_are_used_once():
    path = nx.path_graph(6)
    multiplex = Multiplex.from_layers({"a": path, "b": path})
    listed = [(0, 5, 0.01), {"source": 4, "target": 1, "layer": "B", "weight": 3}, (0, 1), (2, 2)]
    assert chosen(improve(multiplex, add=1, candidates=listed)) == [("b", 1, 4)]
    advice = improve(multiplex, add=5, candidates=listed)
    assert [link.weight for link in advice.links] == [3, 0.01]
    assert "2 of 4" in advice.notes[0] and "only 2 links" in advice.notes[1]
    assert chosen(improve(multiplex, remove=1, candidates=[(0, 1, "b")])) == [("b", 0, 1)]


def test_the_layer_and_the_weight_can_be_set_and_the_unit_does_not_matter():
    layers = network(4)
    usual = improve(Multiplex.from_layers(layers), add=2, in_layer="b", weight=2)
    tiny = {name: sparse.csr_array(x * 1e-200) for name, x in layers.items()}
    scaled = improve(Multiplex.from_layers(tiny), add=2, in_layer="B", weight=2e-200)
    assert {(link.layer, link.weight) for link in usual.links} == {("b", 2)}
    assert chosen(scaled) == chosen(usual) and scaled.after * 1e200 == pytest.approx(usual.after)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give one of"),
        ({"add": 1, "remove": 1}, "give one of"),
        ({"add": 0}, "from 1 to 1,000"),
        ({"add": 1, "weight": -1}, "above 0"),
        ({"remove": 1, "weight": 2}, "does not go with remove"),
        ({"add": 1, "in_layer": "c"}, "no layer is called 'c'"),
        ({"add": 1, "candidates": [(0, 99)]}, "candidate 1: no node is called '99'"),
        ({"add": 1, "candidates": [(0, 2, "a", 0)]}, "above 0"),
        ({"add": 1, "candidates": [(0, 1)]}, "none of the 1 candidate"),
        ({"add": 1, "candidates": [7]}, "expected .source, target"),
    ],
)
def test_refusals(options, message):
    path = nx.path_graph(4)
    with pytest.raises(InputError, match=message):
        improve(Multiplex.from_layers({"a": path, "b": path}), **options)
