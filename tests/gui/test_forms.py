"""Forms on the real widgets, sent to a real page that echoes its input."""

import json

import pytest
from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QWidget

from tests.support.driver import click, press, type_keys
from tests.support.forms import FormDriver, pick, replace_text
from tests.support.scenarios import form as form_html
from tests.support.schemas import BANK, CARD, CONDITIONAL, OWN, TEXT, TREE, WHOLE, nest, root
from tests.support.waiting import eventually
from webmcp_inspector.storage.files import data_folder
from webmcp_inspector_ui.gui.forms import choices, groups, texts

K = Qt.Key


class LiveForm(FormDriver):
    def __init__(self, app):
        super().__init__(app.window.tool_panel.form_view)
        self.app, self.panel = app, app.window.tool_panel

    async def sent(self):
        """What the page got, after a click on Run."""
        before = len(self.app.calls)
        click(self.panel.run_button)
        await eventually(lambda: len(self.app.calls) > before)
        return (await self.app.ended(self.app.calls[-1])).received_input

    def type(self, path, text):
        self.focus(*path)
        type_keys(text)

    def paste_json(self, text):
        self.panel.tabs.setCurrentWidget(self.panel.json_view)
        replace_text(self.panel.json_view.editor, text)

    def inputs(self, *texts):
        menu = top = QMenu()
        self.panel.inputs().fill(top)
        for text in texts:
            action = next(each for each in menu.actions() if text in each.text())
            menu = action.menu()
        action.trigger()


def registration(schema, name="t"):
    return f"tool('{name}', () => 'ok', {{inputSchema: JSON.parse({json.dumps(json.dumps(schema))})}});"


@pytest.fixture
def show(app):
    async def opened(schema):
        await app.open(registration(schema))
        await app.choose("t")
        await eventually(app.window.tool_panel.form_view.slot.editor.widget.isVisible)
        return LiveForm(app)

    return opened


def x(schema, **more):
    return root({"x": schema}, **more)


async def test_untouched_optional_fields_are_not_sent_and_defaults_are_hints(show):
    form = await show(
        root({"s": {**TEXT, "default": None}, "a": {"type": "array"}, "b": {"type": "boolean", "default": True}})
    )
    assert await form.sent() == {}
    assert form.editor("s").widget.placeholderText() == "not sent"
    assert "Default: null" in [label.text() for label in form.row("s")._notes.values()]


async def test_a_required_field_starts_with_its_default_only_if_that_is_valid(show):
    form = await show(root({"x": {**WHOLE, "default": 20}, "y": {**WHOLE, "default": "no"}}, required=["x", "y"]))
    assert (form.editor("x").widget.text(), form.message("y")) == ("20", "Required.")
    assert await form.sent() == {"x": 20}


async def test_a_deleted_number_is_not_sent(show):
    form = await show(x(WHOLE))
    form.type(["x"], "5")
    press(K.Key_Backspace)
    assert await form.sent() == {}


async def test_a_required_string_can_be_empty_or_left_out(show):
    form = await show(x(TEXT, required=["x"]))
    form.menu(["x"], "Send empty")
    assert (await form.sent(), form.editor("x").widget.placeholderText()) == ({"x": ""}, '"" (empty text)')
    form.menu(["x"], "Do not send")
    assert (await form.sent(), form.panel.run_button.text()) == ({}, "Run anyway")


async def test_false_is_a_value_and_a_second_click_takes_it_back(show):
    form = await show(x({"type": "boolean"}))
    click(form.editor("x").buttons[False])
    assert await form.sent() == {"x": False}
    click(form.editor("x").buttons[False])
    assert await form.sent() == {}


async def test_a_number_survives_being_typed_key_by_key(show):
    form = await show(x({"type": "number"}))
    for length, key in enumerate("-74.01", 1):
        form.type(["x"], key)
        assert form.editor("x").widget.text() == "-74.01"[:length]
    assert await form.sent() == {"x": -74.01}


@pytest.mark.parametrize(
    ("schema", "typed", "says", "sent"),
    [
        (WHOLE, "abc", "Must be a whole number. It will be sent as text.", "abc"),
        (WHOLE, "9007199254740993", "rounded", 9007199254740992),
        ({**WHOLE, "maximum": 10}, "12", "At most 10.", 12),
        ({"anyOf": [{**WHOLE, "minimum": 3}, {"type": "null"}]}, "2", "At least 3.", 2),
        ({**TEXT, "pattern": "^[a-z]+$"}, "A1", "Must match ^[a-z]+$", "A1"),
        (TEXT, "42", "", "42"),
        (TEXT, "true", "", "true"),
        (TEXT, "a\nb", "", "a\nb"),
    ],
)
async def test_typed_text_is_sent_as_typed_with_a_message_that_never_blocks(show, schema, typed, says, sent):
    form = await show(x(schema))
    form.type(["x"], typed)
    assert says in form.message("x") if says else not form.message("x")
    assert await form.sent() == {"x": sent}


async def test_pasted_text_is_kept_whole(show):
    form = await show(root({"x": TEXT, "y": TEXT}))
    value = {"x": "one\n\u00a0two", "y": "z" * 40_000}
    for name, text in value.items():
        form.focus(name)
        QGuiApplication.clipboard().setText(text)
        press(K.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert await form.sent() == value


async def test_value_null_and_absent_in_any_order(show):
    form = await show(x({"anyOf": [TEXT, {"type": "null"}]}))
    acts = {
        "value": (lambda: form.type(["x"], "a"), {"x": "a"}),
        "null": (lambda: form.menu(["x"], "Send null"), {"x": None}),
        "absent": (lambda: form.menu(["x"], "Do not send"), {}),
    }
    for name in ("value", "null", "absent", "null", "value", "absent"):
        acts[name][0]()
        assert await form.sent() == acts[name][1]


async def test_enums_are_labelled_choices_and_long_ones_are_searchable(show):
    form = await show(root({**OWN["enums"]["properties"], "x": {"anyOf": [{"enum": ["a", "b"]}, {"type": "null"}]}}))

    def labels(name):
        return form.editor(name).widget.model().stringList()

    assert labels("x") == ["not sent", "a", "b", "null"]
    assert labels("titled")[1:] == ["One (1)", "Two (2)"]
    assert labels("mixed")[1:4] == ["1", '"1"', "true"]
    form.type(["long"], "ce 47")
    popup = form.editor("long").widget.completer().popup()
    await eventually(popup.isVisible)
    click(popup.viewport(), popup.visualRect(popup.model().index(0, 0)).center())
    assert await form.sent() == {"long": "choice 47"}


@pytest.mark.parametrize("source", ["schema", "form"])
async def test_a_password_is_masked_everywhere_and_sent_as_typed(app, show, source):
    if source == "schema":
        form = await show(x({**TEXT, "format": "password"}))
    else:
        await app.open(html=form_html("toolautosubmit onsubmit='return false'", "<input type=password name=x>"))
        await app.choose("t")
        form = LiveForm(app)
    form.type(["x"], "hunter2")
    assert form.editor("x").widget.echoMode() == QLineEdit.EchoMode.Password
    form.panel.tabs.setCurrentWidget(form.panel.json_view)
    editor = form.panel.json_view.editor
    replace_text(editor, editor.toPlainText().replace("{", '{"y": 1,'))
    assert await form.sent() == {"x": "hunter2", "y": 1}
    app.window.details.refresh()
    assert (
        "hunter2"
        not in editor.toPlainText() + form.panel.payload.toPlainText() + app.window.details.input.toPlainText()
    )

    form.inputs("Save as a preset")
    question = await eventually(QApplication.activeModalWidget)
    question.findChild(QLineEdit).setText("mine")
    click(question.yes)
    await eventually(
        lambda: (
            (data_folder() / "presets.json").exists()
            and str(app.site.port) in (data_folder() / "presets.json").read_text()
        )
    )
    assert "hunter2" not in (data_folder() / "presets.json").read_text()

    replace_text(editor, editor.toPlainText().replace("••••••", "••••••!"))
    assert not form.panel.run_button.isEnabled()
    form.inputs("mine")
    assert await form.sent() == {"y": 1}


async def test_an_object_without_properties_takes_keys_or_json(show):
    form = await show(x({"type": "object"}))
    form.enter(("x",), {"k": 1})
    assert await form.sent() == {"x": {"k": 1}}
    form.menu(["x"], "Edit as JSON")
    replace_text(form.editor("x").widget, '{"k":2}')
    assert await form.sent() == {"x": {"k": 2}}


async def test_a_map_key_cannot_overwrite_another(show):
    form = await show(x({"type": "object", "additionalProperties": WHOLE}))
    form.enter(("x",), {"ab": 1})
    click(form.editor("x").add)
    type_keys("abc")
    form.type(["x", "abc"], "2")
    assert await form.sent() == {"x": {"ab": 1, "abc": 2}}


@pytest.mark.parametrize("path", [(), ("x",)])
async def test_only_the_chosen_branchs_fields_are_sent(show, path):
    form = await show(x({"oneOf": [CARD, BANK]}) if path else {"oneOf": [CARD, BANK]})
    picker = (form.row(*path) if path else form.view).slot.editor.picker
    assert picker.model().stringList()[1:] == ["kind: card", "kind: bank"]
    pick(picker, 1)
    form.enter((*path, "digits"), "1")
    pick(picker, 2)
    assert form.message(*path, "iban") == "Required."
    form.enter((*path, "iban"), "NL")
    assert await form.sent() == ({"x": {"kind": "bank", "iban": "NL"}} if path else {"kind": "bank", "iban": "NL"})


async def test_a_recursive_schema_opens_level_by_level(show):
    form, path = await show(TREE), ("x",)
    for _ in range(3):
        assert (*path, "child") not in form.view.form.controls
        click(form.editor(*path).add)
        path += ("child",)
    type_keys("third")
    assert await form.sent() == {"x": {"child": {"child": {"name": "third"}}}}


async def test_a_ref_to_a_sibling_gets_the_same_control(show):
    form = await show(root({"a": {"enum": [1, 2]}, "b": {"$ref": "#/properties/a"}}))
    assert type(form.editor("a")) is type(form.editor("b")) is choices.EnumEditor


async def test_odd_keys_are_exact(show):
    form = await show(OWN["odd keys"])
    value = {"a.b": "1", "__proto__": "2", "": "3"}
    form.enter((), value)
    assert await form.sent() == value


async def test_only_the_malformed_part_falls_back_to_json(show):
    form = await show({"properties": {"q": "string", "n": WHOLE}})
    assert (type(form.editor("q")), type(form.editor("n"))) == (texts.JsonEditor, texts.NumberEditor)
    assert "/properties/q should be a schema" in form.panel.notice.text()
    form.type(["q"], '"te')
    assert not form.panel.run_button.isEnabled()
    type_keys('nt"')
    assert await form.sent() == {"q": "tent"}


async def test_list_items_are_added_moved_and_removed(show):
    form = await show(x({"type": "array", "items": {**WHOLE, "maximum": 2}}))
    for text in ("1", "", "2", "3"):
        click(form.editor("x").add)
        type_keys(text)
    assert form.message("x", 3) == "At most 2."
    click(form.row("x", 3).up)
    click(form.row("x", 0).delete)
    assert await form.sent() == {"x": [3, 2]}


async def test_conditions_follow_the_value_and_lose_nothing(show):
    form = await show(CONDITIONAL)
    form.enter(("country",), "US")
    assert form.message("zip") == "Required."
    form.enter(("zip",), "12345")
    form.enter(("country",), "NL")
    assert ("postcode",) in form.view.form.controls
    assert await form.sent() == {"country": "NL", "zip": "12345"}


async def test_dependent_required(show):
    form = await show(OWN["dependent"])
    assert not form.message("address")
    form.type(["card"], "1")
    assert form.message("address") == "Required."


async def test_chromiums_own_form_schemas_look_natural(app):
    fields = """<input name=text pattern="[a-z]+" required toolparamdescription=Words><input name=count type=number min=1 max=5>
      <input name=any type=number step=any><input name=level type=range><input name=day type=date><input name=at type=time>
      <input name=moment type=datetime-local><input name=month type=month><input name=week type=week><input name=tint type=color>
      <input name=ok type=checkbox><select name=one><option value=s>Small<option value=l>Large</select>
      <select name=many multiple><option>a<option>b</select><input name=no type=file><input name=off disabled><input name=h type=hidden>"""
    answer = (
        "onsubmit='event.preventDefault(); event.respondWith(Promise.resolve([...new FormData(this).values()].length))'"
    )
    await app.open(html=form_html(f"toolautosubmit {answer}", fields))
    await app.choose("t")
    form = LiveForm(app)
    assert {path[0]: form.row(*path)._type.text() for path in form.view.form.controls if path} == {
        "text": "string",
        "count": "integer 1–5",
        "any": "number",
        "level": "integer 0–100",
        "day": "date",
        "at": "time",
        "moment": "date and time",
        "month": "month",
        "week": "week",
        "tint": "colour",
        "ok": "boolean",
        "one": "enum",
        "many": "enum[]",
    }
    assert form.editor("one").widget.model().stringList()[1:] == ["Small (s)", "Large (l)"]
    assert isinstance(form.editor("many"), choices.MultiSelectEditor)
    form.inputs("Fill with an example")
    form.editor("day").widget.actions()[0].trigger()
    picker = await eventually(QApplication.activePopupWidget)
    picker.calendar.setSelectedDate(QDate(2031, 2, 3))
    picker.confirm()
    assert (await form.sent())["day"] == "2031-02-03"
    assert app.calls[-1].outcome == "completed"


async def test_json_and_form_are_one_value(show):
    form = await show(root({"x": WHOLE, "y": TEXT}))
    form.paste_json('{"extra":1, "x": "7", "y": [1]}')
    form.panel.tabs.setCurrentIndex(0)
    assert await form.sent() == {"extra": 1, "x": "7", "y": [1]}
    form.paste_json('{"x": 1,\n  oops}')
    assert "Line 2, column 3" in form.panel.json_view.message.text()
    form.panel.tabs.setCurrentIndex(0)
    assert not form.panel.run_button.isEnabled()
    form.panel.tabs.setCurrentIndex(1)
    assert "oops" in form.panel.json_view.editor.toPlainText()


async def test_value_focus_and_cursor_stay_through_changes_and_reloads(app, show):
    form = await show(x(TEXT))
    form.type(["x"], "held")
    press(K.Key_Left)
    field = QApplication.focusWidget()
    for change in ("tool('other')", "drop('t');" + registration(root({"new": WHOLE, "x": TEXT})), "location.reload()"):
        old = form.panel.tool
        await app.js(f"{{ {change} }}")
        await eventually(
            lambda old=old, change=change: "other" in app.names() if "other" in change else form.panel.tool is not old
        )
        assert (QApplication.focusWidget(), field.text(), field.cursorPosition()) == (field, "held", 3)
    assert (await app.ended(await app.press_run())).received_input == {"x": "held"}


async def test_each_tool_has_its_own_draft_and_earlier_inputs(app):
    await app.open(registration(x(TEXT), "a") + registration(x(TEXT), "b"))
    form = LiveForm(app)
    await app.choose("a")
    form.enter(("x",), "for a")
    await app.choose("b")
    assert await form.sent() == {}
    await app.choose("a")
    assert await form.sent() == {"x": "for a"}
    form.inputs("Reset")
    assert form.payload == {}
    form.inputs("Earlier inputs", "for a")
    assert form.editor("x").widget.text() == "for a"


async def test_tab_walks_the_form_in_order_and_every_stop_has_a_name(show):
    form = await show(root({"list": {"type": "array", "items": TEXT}, "last": TEXT}))
    click(form.editor("list").add)
    names = []
    while (name := QApplication.focusWidget().accessibleName()) != "last":
        names.append(name)
        press(K.Key_Tab)
        assert len(names) < 10
    assert names == ["list[0]", "Add an item in list", "Options for last"]
    form = await show(
        root({**OWN["unions"]["properties"], **OWN["enums"]["properties"], **OWN["scalars"]["properties"]})
    )
    stops = [w for w in form.view.findChildren(QWidget) if w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus]
    assert [
        w for w in stops if not (w.accessibleName() or w.focusProxy() or isinstance(w.parent(), choices.Dropdown))
    ] == []


def doubling(levels):
    steps = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {**x({"$ref": "#/$defs/d0"}), "$defs": steps | {f"d{levels}": TEXT}}


HOSTILE = {
    "remote ref": x({"$ref": "BAIT"}),
    "file ref": x({"$ref": "file:///etc/hostname"}),
    "remote meta-schema": {"$schema": "BAIT", "$id": "BAIT", **x({"$ref": "other"})},
    "ref cycle": {
        **x({"$ref": "#/$defs/a"}),
        "$defs": {"a": {"anyOf": [{"$ref": "#/$defs/a"}, {"$ref": "#/$defs/a"}]}},
    },
    "required cycle": root({"x": {"$ref": "#"}, "y": {"$ref": "#"}}, required=["x", "y"]),
    "ref bomb": doubling(60),
    "catastrophic pattern": x({**TEXT, "pattern": "^(?=a)(a+)+\\1$"}),
    "huge bounds": x(
        {"type": "array", "minItems": 10**9, "items": {**TEXT, "minLength": 10**9, "pattern": "(a{999}){999}"}}
    ),
    "many properties": root({f"p{n}": TEXT for n in range(10_000)}, required=[f"p{n}" for n in range(10_000)]),
    "many choices": x({"enum": list(range(10_000))}),
    "many branches": x({"oneOf": [root({f"k{n}": TEXT}) for n in range(3000)]}),
    "deep": nest(125),
    "nonsense": {"type": 5, "properties": {"x": {"enum": 3, "items": 7, "minimum": "1", "anyOf": {}}}, "required": "x"},
}


@pytest.mark.parametrize("name", HOSTILE)
async def test_hostile_schemas_fetch_nothing_and_can_still_be_called(app, show, name):
    form = await show(json.loads(json.dumps(HOSTILE[name]).replace("BAIT", app.site.url("/bait"))))
    form.inputs("Fill with an example")
    value = {"x": "a" * 60 + "b"}
    form.paste_json(json.dumps(value))
    for index in range(4):
        form.panel.tabs.setCurrentIndex(index)
    assert await form.sent() == value
    assert "/bait" not in app.site.requests


async def test_a_deep_value_opens_in_place_and_too_deep_is_refused(show):
    form = await show(nest(125))
    form.paste_json('{"a":' * 125 + '"leaf"' + "}" * 125)
    form.panel.tabs.setCurrentIndex(0)
    while deeper := [each for each in form.view.form.controls.values() if isinstance(each, groups.DeeperEditor)]:
        deeper[0].open.click()
    assert form.editor(*"a" * 125).widget.text() == "leaf"
    form.paste_json('{"a":' * 300 + "1" + "}" * 300)
    assert "nested more than 290" in form.panel.json_view.message.text()
    assert not form.panel.run_button.isEnabled()
