from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from pipelines.builder.drawing import Arrow, Box, draw
from pipelines.builder.layout import Edge, arrange


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11), st.sampled_from([0, 30, 200])), max_size=25))
def test_nothing_overlaps_and_each_wire_passes_every_row_between_its_ends(pairs):
    widths = {str(number): 60 + 15 * number for number in range(12)}
    links = [Edge(str(source), str(target), width) for source, target, width in pairs]
    layout = arrange(widths, links)
    things = [(layout.boxes[name], width) for name, width in widths.items()]
    things += [(route[0], link.width) for link, route in zip(links, layout.routes, strict=True)]
    lanes = {position for route in layout.routes for position in route[1:]}
    for (one, one_width), (other, other_width) in combinations([*things, *((lane, 0) for lane in lanes)], 2):
        assert one.row != other.row or abs(one.x - other.x) > (one_width + other_width) / 2
    assert all(width / 2 <= position.x <= layout.width - width / 2 for position, width in things)
    for link, route in zip(links, layout.routes, strict=True):
        start, end = layout.boxes[link.source].row, layout.boxes[link.target].row
        between = range(start + 1, max(end, start + 2)) if end >= start else range(start - 1, end, -1)
        assert [position.row for position in route] == list(between)


def test_a_chain_is_a_straight_line_from_the_first_box():
    layout = arrange({"a": 100, "b": 160, "c": 80}, [Edge("a", "b", 0), Edge("b", "c", 40)])
    assert [position.row for position in layout.boxes.values()] == [0, 2, 4]
    assert len({position.x for position in layout.boxes.values()}) == 1


def test_markup_in_a_label_stays_text():
    name = '<b x="1">&'
    svg = etree.fromstring(draw([Box(name, name, name, 1200, url='?a="&')], [Arrow(name, name, name)], name))
    assert [text.text for text in svg.iter("text")] == [f"{name} · 1,200", name, name]
    assert svg.find(".//a").get("href") == '?a="&'


def test_a_hopeless_tangle_is_not_drawn():
    boxes = [Box(str(number), "step") for number in range(1000)]
    arrows = [Arrow(str(number), str(number + by)) for by in (1, 500) for number in range(1000 - by)]
    assert "too many long wires" in draw(boxes, arrows, "Tangle")
