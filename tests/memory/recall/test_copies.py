"""The catalogue and the vectors in RAM."""

import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.domain.browsing import Filter
from keepsake.memory.curation import browsing
from keepsake.memory.recall import service, vector_copy
from keepsake.memory.recall.catalogue import Catalogue
from keepsake.memory.recall.vector_copy import VectorCopy
from keepsake.vault.tables.ranking_rows import NUMBERS, Rows
from keepsake.vault.tables.vectors import StoredPieces, quantised, unit

ROW = st.tuples(st.integers(0, 4), st.integers(0, 3), st.sampled_from([None, "Ann", "Bo Li"]))


def pages(rows):
    """From each id's shelf, container and person."""
    ordered = sorted(rows.items())
    numbers = [[key, shelf, 0, home, *[0] * 5] for key, (shelf, home, _person) in ordered]
    people = [person for _key, (_shelf, _home, person) in ordered]
    return [Rows(np.array(numbers, np.int64).reshape(-1, len(NUMBERS)), people, [])]


def seen(catalogue):
    places = np.arange(len(catalogue))
    return (
        catalogue.places(range(50)).tolist(),
        [catalogue.neighbours(places, step).tolist() for step in (-2, -1, 1)],
        [
            column.tolist()
            for column in (catalogue.ids, catalogue.shelf, catalogue.by_or_about("bo"))
        ],
        (catalogue.people.speakers, catalogue.names.known),
    )


@given(st.lists(st.dictionaries(st.integers(-6, 3), st.none() | ROW, max_size=3), max_size=12))
def test_an_updated_catalogue_is_as_a_fresh_one_and_leaves_the_old_alone(changes):
    rows, catalogue = {}, Catalogue.of([])
    for offsets in changes:
        change = {max(1, max(rows, default=0) + offset): row for offset, row in offsets.items()}
        rows = {key: row for key, row in (rows | change).items() if row}
        old, before = catalogue, seen(catalogue)
        catalogue = old.updated(pages({k: rows[k] for k in change.keys() & rows}), set(change))
        assert seen(catalogue) == seen(Catalogue.of(pages(rows)))
        assert seen(old) == before


def stored(codes, first_id=1):
    ids = np.arange(first_id, first_id + len(codes))
    owners, ones = np.arange(1, len(codes) + 1), np.ones(len(codes), np.int64)
    return StoredPieces(ids, owners, 0 * ones, ones, 0 * ones, codes, ones.astype(np.float32))


@pytest.mark.parametrize("width", [1, 70, 384])
def test_six_bits_keep_each_number_to_within_three(width, monkeypatch):
    codes = np.resize(np.arange(-127, 128, dtype=np.int8), (300, width))
    monkeypatch.setattr(vector_copy, "PACKED_FROM", 0)
    (copy := VectorCopy(width)).extend(stored(codes))
    kept = copy.pieces_of(np.arange(1, 301)).codes
    assert np.abs(kept.astype(int) - codes).max() == 3
    assert not kept[codes == 0].any()


def test_new_pieces_wipe_those_that_a_memory_had():
    copy, old, new = VectorCopy(8), np.full((1, 8), 40, np.int8), np.full((1, 8), -80, np.int8)
    copy.extend(stored(old))
    copy.extend(stored(new, first_id=2))
    assert copy.pieces_of(np.array([1])).codes.tolist() == new.tolist()
    assert not copy._codes[0].any()


@pytest.mark.parametrize("every", [1, 7, 40])
def test_each_group_gets_its_own_nearest(monkeypatch, every):
    monkeypatch.setattr(vector_copy, "_SAMPLED", 100)
    monkeypatch.setattr(vector_copy, "_BLOCK", 1100)
    rng = np.random.default_rng(0)
    rows = unit(
        rng.standard_normal((4000, 12), np.float32) @ rng.standard_normal((12, 384), np.float32)
    )
    (copy := VectorCopy(384)).extend(stored(quantised(rows)))
    catalogue = Catalogue.of(pages(dict.fromkeys(range(1, 4001), (1, 0, None))))
    group = np.arange(4000) % every == 0
    for vector in rows[1:11]:
        exact = np.argsort(np.where(group, -rows @ vector, np.inf))
        found = copy.nearest(vector, catalogue, [group], 10)
        assert len(found) == 10
        assert set(exact[:7]) <= set(found) <= set(exact[:14])


def test_the_search_box_does_not_wait_for_a_large_catalogue(fake_bench, database, monkeypatch):
    wanted = fake_bench.say("The zeppelin is moored outside.")
    reading, may_finish, read = threading.Event(), threading.Event(), Catalogue.of

    def slowly(pages):
        reading.set()
        assert may_finish.wait(60)
        return read(pages)

    monkeypatch.setattr(service, "SMALL", 0)
    monkeypatch.setattr(Catalogue, "of", slowly)
    (warming := threading.Thread(target=fake_bench.recall.warm)).start()
    reading.wait()
    found = browsing.search(database, fake_bench.recall, Filter(words="zepp"))
    assert warming.is_alive()
    may_finish.set()
    warming.join()
    assert found.by_word == [wanted]
