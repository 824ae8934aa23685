"""What a screencast does not draw."""

import base64
import ssl
import subprocess

import pytest
from PySide6.QtCore import QDate, Qt, QTime
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.support.driver import click, press, type_keys
from tests.support.site import Site
from tests.support.waiting import eventually
from webmcp_inspector.model.timeline import Notice
from webmcp_inspector.views import wording

RECORD = "for (const type of ['input', 'change', 'blur']) addEventListener(type, e => seen.push(type + ' ' + e.target.value), true)"
SELECT = (
    "<select name=size><option>Small<optgroup label=Big><option disabled>Gone<option value=l>Large</optgroup></select>"
)


async def choose_option(app, label):
    options = app.window.page.option_list
    await eventually(options.isVisible)
    (item,) = options.findItems(label, Qt.MatchFlag.MatchExactly)
    click(options.viewport(), options.visualItemRect(item).center())


async def test_log_in_by_popup_pick_submit_a_review_form_and_confirm(app):
    login = app.site.page(
        html="<form onsubmit=\"opener.postMessage(user.value, '*'); window.close()\"><input name=user></form>",
        path="/login",
        host="localhost",
    )
    await app.open(
        """onmessage = e => tool('delete_trip', () => confirm('Delete it, ' + e.data + '?'));
        f.onsubmit = e => { e.preventDefault(); e.respondWith(Promise.resolve(Object.fromEntries(new FormData(f)))) }""",
        f"""<a href=# onclick="window.open('{login}', 'login', 'popup')">Log in</a>
        <form id=f toolname=book tooldescription=Book><input name=who>{SELECT}<input name=day type=date><button>Book</button></form>""",
    )
    page, first_tab = app.window.page, app.session.tab
    await app.click_in_page("a")
    await eventually(lambda: app.session.top.url == login and page.tabs.bar.count() == 2 and page.tabs.isVisible())
    await app.click_in_page("input")
    type_keys("Ada\n")
    await eventually(lambda: app.session.tab == first_tab and page.tabs.isHidden())

    booking = await app.start("book", {"who": "Ada"})
    await app.click_in_page("select")
    await choose_option(app, "Large")
    await app.click_in_page("[type=date]", x=0.89, linger=True)
    picker = await eventually(QApplication.activePopupWidget)
    picker.calendar.clicked.emit(picker.calendar.setSelectedDate(QDate(2031, 5, 6)) or QDate())
    await eventually(lambda: app.js("f.day.value"))
    await app.click_in_page("button")
    assert (await app.ended(booking)).output == {"who": "Ada", "size": "l", "day": "2031-05-06"}

    deleting = await app.call("delete_trip")
    await eventually(page.dialog.isVisible)
    assert (page.dialog.message.text(), wording.status(deleting)) == ("Delete it, Ada?", "Waiting for you")
    click(page.dialog.yes)
    assert (await app.ended(deleting)).output is True
    told = [wording.title(entry) for entry in app.state.timeline if isinstance(entry, Notice)]
    assert told[-2:] == ["confirm dialog: Delete it, Ada?", "confirm accepted"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_select_in_an_iframe_opens_in_place_with_the_expected_events(app, host):
    child = app.site.page(RECORD, SELECT, path="/child", host=host)
    await app.open(html=f"<iframe src='{child}' style='margin: 70px 0 0 120px'></iframe>")
    await app.click_in_page("select", "/child")
    await eventually(app.window.page.option_list.isVisible)
    corner = await app.point_of("select", "/child", x=0, y=1)
    assert (app.window.page.option_list.pos() - corner).manhattanLength() <= 5
    await choose_option(app, "Gone")
    await choose_option(app, "Large")
    await eventually(lambda: app.js("seen", "/child"), ["input l", "change l"])


async def test_a_select_by_keyboard(app):
    await app.open(RECORD, f"<input>{SELECT}")
    await app.click_in_page("input")
    press(Qt.Key.Key_Tab)
    press(Qt.Key.Key_Space)
    await eventually(app.window.page.option_list.isVisible)
    press(Qt.Key.Key_Down)
    press(Qt.Key.Key_Return)
    await eventually(lambda: app.js("seen.at(-1)"), "change l")


async def test_a_datalist_narrows_as_one_types(app):
    await app.open(RECORD, "<input list=l><datalist id=l><option>Oslo<option>Lima<option>Lisbon</datalist>")
    await app.click_in_page("input", x=0.2)
    await eventually(app.window.page.option_list.count, 3)
    type_keys("li")
    await eventually(app.window.page.option_list.count, 2)
    await eventually(lambda: app.js("seen.at(-1)"), "input li")
    await choose_option(app, "Lisbon")
    await eventually(lambda: app.js("seen.slice(-2)"), ["input Lisbon", "change Lisbon"])


async def test_time_and_colour_pickers(app):
    await app.open(RECORD, "<input type=time><input type=color>")
    await app.click_in_page("[type=time]", x=0.82, linger=True)
    picker = await eventually(QApplication.activePopupWidget)
    picker.clock.setTime(QTime(7, 45))
    picker.confirm()
    await eventually(lambda: app.js("seen.at(-1)"), "change 07:45")
    await app.click_in_page("[type=color]")
    dialog = await eventually(QApplication.activeModalWidget)
    dialog.setCurrentColor(QColor("#123456"))
    dialog.accept()
    await eventually(lambda: app.js("seen.at(-1)"), "change #123456")


async def test_a_validation_message_is_drawn(app):
    await app.open(html="<form><input required><button>Go</button></form>")
    surface = app.window.page.page_view

    def marks_below_the_form():
        image = surface.image
        return sum(image.pixelColor(x, 55).lightness() < 200 for x in range(min(250, image.width()))) > 10

    await app.point_of("button")
    assert not marks_below_the_form()
    await app.click_in_page("button")
    await eventually(marks_below_the_form)


async def test_prompt_alert_and_a_cancel_that_waits_for_the_dialog(app):
    await app.open(
        "tool('ask', () => prompt('Name?', 'Ada')); tool('tell', async () => (await sleep(0), alert('Hi'), never()))"
    )
    card = app.window.page.dialog
    asking = await app.call("ask")
    await eventually(card.isVisible)
    card.text.setFocus()
    card.text.selectAll()
    type_keys("Grace\n")
    assert (await app.ended(asking)).output == "Grace"
    telling = await app.call("tell")
    await eventually(lambda: card.isVisible() and card.message.text() == "Hi")
    app.session.cancel(telling)
    assert telling.is_open
    click(card.yes)
    await eventually(lambda: telling.outcome, "cancelled")


async def test_beforeunload_lets_the_person_stay(app):
    await app.open("onbeforeunload = e => e.preventDefault(); tool('t')", "<button>Touch</button>")
    await app.click_in_page("button")
    await eventually(lambda: app.js("navigator.userActivation.hasBeenActive"))
    card, other = app.window.page.dialog, app.site.page(path="/other")
    for answer, names in ((card.no, ["t"]), (card.yes, [])):
        app.controller.open(other)
        await eventually(card.isVisible)
        click(answer)
        await eventually(card.isHidden)
        await eventually(app.names, names)


async def choose_file(path):
    dialog = await eventually(QApplication.activeModalWidget)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


async def test_choosing_a_file_and_saving_a_download(app, tmp_path):
    (tmp_path / "up.txt").write_text("going up")
    app.site.raw("coming down", path="/file", headers={"Content-Disposition": "attachment; filename=down.txt"})
    await app.open(html="<input type=file><a href=/file>Get</a>")
    await app.click_in_page("input", x=0.1)
    await choose_file(tmp_path / "up.txt")
    await eventually(lambda: app.js("document.querySelector('input').files[0]?.text()"), "going up")
    await app.click_in_page("a")
    await choose_file(tmp_path / "kept.txt")
    await eventually(lambda: (tmp_path / "kept.txt").exists() and (tmp_path / "kept.txt").read_text(), "coming down")


async def test_http_authentication(app):
    url = app.site.page("tool('inside')")
    page, wanted = app.site.routes["/"], "Basic " + base64.b64encode(b"ada:secret").decode()
    refusal = (401, {"WWW-Authenticate": 'Basic realm="Staging"'}, "")
    app.site.routes["/"] = lambda request: page if request.headers["Authorization"] == wanted else refusal
    app.controller.open(url)
    question = await eventually(QApplication.activeModalWidget)
    for field, text in zip(question.findChildren(QLineEdit), ("ada", "secret"), strict=True):
        field.setText(text)
    click(question.yes)
    await eventually(app.names, ["inside"])


async def test_a_certificate_error_has_a_deliberate_way_on_for_that_host_alone(app, tmp_path):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=development -keyout key.pem -out cert.pem"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    placeholder = app.window.page.placeholder
    with Site(tls) as secure:
        app.controller.open(secure.page("tool('t')", host="dev.localhost"))
        await eventually(lambda: not app.session.top.tab.loading and "certificate" in placeholder.text())
        click(await eventually(lambda: placeholder.button("Continue to dev.localhost (unsafe unless it is yours)")))
        await eventually(app.names, ["t"])
        app.controller.open(secure.url(host="other.localhost"))
        await eventually(lambda: "ERR_CERT" in app.session.top.load_error)
