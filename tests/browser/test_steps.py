"""Single steps of a walkthrough: those that must pass, and those that must not."""

import pytest

from tests.support.waiting import eventually
from webmcp_inspector.walkthrough.file.addresses import Addresses
from webmcp_inspector.walkthrough.file.document import Walkthrough
from webmcp_inspector.walkthrough.play.player import Player
from webmcp_inspector.walkthrough.play.step_runner import PlayOptions

PAGE = """<div id=host></div><iframe hidden srcdoc="Unseen"></iframe>
<iframe srcdoc="<button>Twin</button>"></iframe><iframe srcdoc="<button onclick='textContent = 2222'>Twin</button>"></iframe>
<style>#book::after {content: ' Please review'}</style><button id=book onclick="textContent = 'Booked'">Book</button>
<select aria-label=Size><option value=2>1<option value=3>2</select>"""
SCRIPT = """host.attachShadow({mode: 'open'}).innerHTML = '<style>p {}</style><p>In the shadow</p>';
tool('size', () => document.querySelector('select').value); tool('nope', () => ({error: 'nope 404'}));
tool('wrapped', () => ({content: [{type: 'text', text: '{"items": [{"id": "a"}]}'}]}));
if (location.search) confirm('Hello?')"""


def steps_of(text):
    return Walkthrough(f"version: 1\nsteps:\n{text}").steps


def player_at(driver, url, **variables):
    return Player(driver.session, PlayOptions(Addresses(url), "walkthrough", 20, variables))


@pytest.mark.parametrize(
    ("steps", "fails_with"),
    [
        ("- expect_text: {present: [In the shadow], absent: [Unseen, 'p {}']}", None),
        ("- expect_text: {absent: [In the shadow]}\n  timeout: 0.3", "is present"),
        ("- click: {role: button, name: Book}\n- expect_text: Booked", None),
        ("- {select: {role: combobox, name: size}, option: 2}\n- {call: size, expect: {output: 3}}", None),
        ("- click: {role: button, name: Twin}\n  timeout: 1.5", "2 elements"),
        ("- click: {role: button, name: Twin, nth: 2}\n- expect_text: 2222", None),
        ("- {call: nope, expect: {error: 404}}\n- {call: nope, expect: {error: {$length: 8}}}", None),
        ("- {call: nope, wait: false}\n- call: size", "no step awaited"),
        ("- {call: wrapped, expect: {paths: {\"$.items[?@.id=='b']\": []}}}", None),
        ("- {call: wrapped, expect: {paths: {\"$.items[?@.id=='${id}']\": {$exists: false}}}}", "$.items[?@.id=='a']"),
        ("- {call: wrapped, expect: {output: {content: {$exists: true}}}}", "output.content"),
        ("- goto: /nowhere", "404"),
        ("- history: forward", "no page to go"),
        ("- goto: /?ask\n- dialog: accept\n- call: size", None),
    ],
)
async def test_steps(live, steps, fails_with):
    url = live.site.page(SCRIPT, PAGE)
    steps = steps_of(steps)
    player = player_at(live, url, id="a")
    await player.open_start_page(steps)
    *earlier, last = await player.play(steps)
    assert [report.status for report in earlier] == ["passed"] * (len(steps) - 1), last
    assert last.status == ("failed" if fails_with else "passed"), last
    assert (fails_with or "") in f"{last.message} {last.path}"


async def test_a_pause_keeps_saved_values_and_open_calls(live):
    url = live.site.page("tool('echo'); tool('slow', (_, {signal}) => new Promise(yes => signal.onabort = yes))")
    steps = steps_of("""
- {call: echo, input: {n: 7}, save: {n: $.n}}
- {call: slow, id: s, wait: false}
- {call: echo, input: {n: ${n}}, expect: {output: {n: 7}}}
- cancel: s
- {await: s, expect: {cancel: stopped}}""")
    player = player_at(live, url)
    await player.open_start_page(steps)
    before = await player.play(steps, lambda report: report.index == 1 and player.pause())
    after = await player.play(steps, start=2)
    assert [[(each.index, each.status) for each in part] for part in (before, after)] == [
        [(0, "passed"), (1, "passed")],
        [(2, "passed"), (3, "passed"), (4, "passed")],
    ]
    assert {call.caller for call in live.calls} == {"walkthrough"}


async def test_in_an_attached_browser_steps_touch_only_their_own_tab_and_its_popups(theirs, start_session, site):
    address, context = theirs
    button = "<button onclick='fetch(`/clicked${location.pathname}`)'>NAME</button>"
    await context.pages[0].goto(
        site.page(html=button.replace("NAME", "Delete") + button.replace("NAME", "Go"), path="/private")
    )
    site.page(html=button.replace("NAME", "Go"), path="/popup")
    live = await start_session(attach=address)
    player = player_at(live, site.page(html="<button onclick='window.open(`/popup`)'>Open</button>"))
    steps = steps_of("""
- click: {role: button, name: Open}
- click: {role: button, name: Go}
- expect_text: {absent: [Delete]}
- {click: {role: button, name: Delete}, timeout: 1}""")
    await player.open_start_page(steps)
    assert [report.status for report in await player.play(steps)] == ["passed", "passed", "passed", "failed"]
    await eventually(lambda: [path for path in site.requests if "clicked" in path], ["/clicked/popup"])


async def test_a_dialog_while_the_first_page_loads_is_answered_by_the_first_step(live):
    steps, player = steps_of("- dialog: dismiss"), player_at(live, live.site.page(SCRIPT, PAGE) + "?ask")
    await player.open_start_page(steps)
    assert [report.status for report in await player.play(steps)] == ["passed"]
    assert live.names() == ["nope", "size", "wrapped"]
