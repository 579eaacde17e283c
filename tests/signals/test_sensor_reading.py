import numpy as np
import pytest

from cellwarden.errors import InputError
from cellwarden.media.sources import find_sources
from cellwarden.signals.clock import pace
from cellwarden.signals.columns import Choices
from cellwarden.signals.exchange import write_table
from cellwarden.signals.naming import read_names
from cellwarden.signals.reading import preview
from cellwarden.signals.recording import Interval, Recording, key, painted

NOISE = np.random.default_rng(0).integers(-50, 50, (200, 3))


def sheet(tmp_path, lines, **choices):
    (tmp_path / "t.csv").write_text("\n".join(lines))
    return preview(tmp_path / "t.csv", Choices(**choices))


def test_time_labels_groups_and_text_are_no_sensors(tmp_path):
    lines = [",Time (ms),cycle time,Force,Remark,Subject,Anomaly,changepoint"]
    lines += [f"{n},{20 * n},{a},{b},fine,7,{int(n > 149)},0" for n, (a, b, _) in enumerate(NOISE)]
    found = sheet(tmp_path, lines)
    assert found.sensors == ("cycle time", "Force")
    assert pace([found.times()])[0] == pytest.approx(50)
    assert found.intervals() == (Interval(150, 200, "anomaly"),)
    chosen = sheet(tmp_path, lines, sensors="force, changepoint", time="none", rate=5)
    assert chosen.recording(chosen.sensors).values[:, 0].tolist() == NOISE[:, 1].tolist()
    assert chosen.times()[5] == 1


def test_a_sensor_with_marks_between_its_thousands_is_a_sensor(tmp_path):
    (tmp_path / "a.csv").write_text("force;angle\n1.244,5;3\n1.180,25;2\n990,5;7\n")
    sheet = preview(tmp_path / "a.csv")
    assert sheet.recording(sheet.sensors).values.tolist() == [[1244.5, 3], [1180.25, 2], [990.5, 7]]


def test_a_sensor_named_like_a_formula_is_written_as_text_and_comes_back(tmp_path):
    values = np.array([[1.5, 3], [0.5, 2], [2.5, 7]])
    write_table(Recording("a", ("=A1+K2", "-x"), values, None), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().startswith('"\'=A1+K2","\'-x"')
    assert preview(tmp_path / "a.csv").sensors == ("=A1+K2", "-x")


def test_a_measurement_is_a_sensor_even_under_a_bookkeeping_name(tmp_path):
    lines = ["Id,phase,run", *(f"{a / 8},{b / 8},3" for a, b, _ in NOISE)]
    assert sheet(tmp_path, lines).sensors == ("Id", "phase")


def test_with_no_header_a_clock_and_a_last_column_of_labels_are_told_by_their_values(tmp_path):
    lines = [f"{n / 200},{a},{b},{c},{n // 100 * 3}" for n, (a, b, c) in enumerate(NOISE)]
    roles = [column.role for column in sheet(tmp_path, lines).columns]
    assert roles == ["time", "sensor", "sensor", "sensor", "other"]
    bare = sheet(tmp_path, [f"{a},{b},{c}" for a, b, c in NOISE])
    assert (len(bare.sensors), bare.times(), len(bare.table)) == (3, None, 200)


@pytest.mark.parametrize(
    "times",
    [
        ("2026-01-02 23:59:59", "2026-01-03 00:00:00.5", "2026-01-03 00:00:02"),
        ("2026-03-29T01:59:59+01:00", "2026-03-29T03:00:00.5+02:00", "2026-03-29T03:00:02+02:00"),
        ("02.01.2026 23:59:59", "03.01.2026 00:00:00,5", "03.01.2026 00:00:02"),
        ("1/2/2026 11:59:59 PM", "1/3/2026 12:00:00.5 AM", "1/3/2026 12:00:02 AM"),
        ("2 Jan 2026 23:59:59", "3 Jan 2026 0:00:00.5", "3 Jan 2026 0:00:02"),
        ("23:59:59", "00:00:00.5", "00:00:02"),
        ("59:59.0", "00:00.5", "00:02.0"),
        ("1767398399000", "1767398400500", "1767398402000"),
        ("46024,99998843", "46025,00000579", "46025,00002315"),
    ],
)
def test_any_spelling_of_time_gives_the_same_seconds(tmp_path, times):
    lines = ["timestamp;a;b", *(f"{time};{n};7" for n, time in enumerate(times))]
    assert sheet(tmp_path, lines).times() == pytest.approx([0, 1.5, 3], abs=0.002)


def test_a_row_of_totals_is_refused_by_its_line(tmp_path):
    with pytest.raises(InputError, match="line 4, time: 'Total' is no time"):
        sheet(tmp_path, ["time,a", "10:00:01,4", "10:00:02,1", "Total,5"]).times()


def test_a_clock_coarser_than_the_rate_gives_the_rate():
    rate, gap_s = pace([np.arange(2001) // 200 * 1.0])
    assert (rate, gap_s) == (200, 5)


def test_names_match_across_case_and_blanks_but_not_across_numbers():
    assert key("Flow Rate_RMS") == key("flow-rate rms")
    assert key("ch1.1") != key("ch11")


def test_folders_and_names_give_split_label_and_group(tmp_path):
    for name in ("train/P01/lift/rep02", "test/P01/lift/rep3", "test/fall/a", "train/gesture_3"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.csv").touch()
    assert read_names(find_sources(tmp_path, tmp_path, {".csv"}).sources, None) == [
        ("test", "fall", ("", "fall a", "")),
        ("test", None, ("P01", "lift", "3")),
        ("train", None, ("", "gesture 3", "")),
        ("train", None, ("P01", "lift", "2")),
    ]


def test_a_stroke_covers_splits_and_joins_intervals():
    intervals = painted([Interval(0, 10, "slip")], Interval(4, 6, "ok"))
    assert intervals == ((0, 4, "slip"), (6, 10, "slip"))
    assert painted(intervals, Interval(4, 6, "slip")) == ((0, 10, "slip"),)
    assert painted(intervals, Interval(2, 8, "hit")) == (
        (0, 2, "slip"),
        (2, 8, "hit"),
        (8, 10, "slip"),
    )
