"""Why is my tool missing?"""

import pytest

from tests.support.scenarios import form, shadow
from tests.support.waiting import eventually
from webmcp_inspector.model.problems import problems

REGISTER = "mc?.registerTool({name: 't', description: 'd', execute() {}}).catch(() => {})"


async def expect(app, code, fix):
    await eventually(app.problem_codes, [code])
    (problem,) = problems(app.state)
    assert fix in problem.message
    if not app.state.tools():
        await eventually(lambda: problem.message in app.window.tools.placeholder.text())
    return problem


@pytest.mark.parametrize(
    ("headers", "code", "fix"),
    [
        ({"Permissions-Policy": "tools=()"}, "permissions-policy", "tools=(self)"),
        ({"Origin-Agent-Cluster": "?0"}, "origin-keying", "Origin-Agent-Cluster"),
    ],
)
async def test_headers(app, headers, code, fix):
    await app.open(REGISTER, headers=headers)
    await expect(app, code, fix)


async def test_insecure_context(app):
    await app.visit("data:text/html,<p>Hello")
    await expect(app, "insecure-context", "HTTPS")


@pytest.mark.parametrize(("script", "html"), [(REGISTER, ""), ("", form())])
async def test_iframe_without_allow(app, script, html):
    app.site.raw("An advert", path="/advert")
    child = app.site.page(script, html, path="/child", host="localhost")
    await app.open(f"iframe('{child}', {{}}); iframe('{app.site.url('/advert', 'localhost')}', {{}})")
    await expect(app, "iframe-allow", 'allow="tools"')


async def test_an_iframe_that_its_own_header_blocks(app):
    child = app.site.page(REGISTER, path="/child", host="localhost", headers={"Permissions-Policy": "tools=()"})
    await app.open(f"iframe('{child}')")
    await expect(app, "permissions-policy", "header")


@pytest.mark.parametrize(
    ("html", "code", "fix"),
    [
        ("<form tooldescription=d></form>", "form-missing-name", "toolname"),
        ("<form toolname=t></form>", "form-missing-description", "tooldescription"),
        (form(name="'a b'"), "invalid-name", "128"),
        (shadow("open", shadow("open", form(name="'a b'"))), "invalid-name", "128"),
        (form() + form(), "duplicate-name", "its own"),
    ],
)
async def test_forms(app, html, code, fix):
    await app.open(html=html)
    await expect(app, code, fix)


async def test_a_form_problem_comes_and_goes_with_the_form(app):
    await app.open()
    await app.js("document.body.innerHTML = '<form toolname=t></form>'")
    await expect(app, "form-missing-description", "")
    await app.js("document.forms[0].setAttribute('tooldescription', 'd')")
    await eventually(lambda: (app.names(), app.problem_codes()), (["t"], []))


@pytest.mark.parametrize(
    ("second", "code"),
    [
        ("{name: 't', description: 'd'}", "duplicate-name"),
        ("{name: 'a b', description: 'd'}", "invalid-name"),
        ("{name: '', description: 'd'}", "invalid-name"),
        ("{name: 'x'.repeat(129), description: 'd'}", "invalid-name"),
        ("{name: 'u', description: ''}", "missing-description"),
    ],
)
async def test_a_rejection_that_the_page_catches_has_its_reason_and_line(app, second, code):
    script = f"const mc = document.modelContext; {REGISTER}\n\nmc.registerTool({{...{second}, execute() {{}}}}).catch(() => {{}})"
    await app.visit(app.site.raw(f"<script>{script}</script>"))
    problem = await expect(app, code, "InvalidStateError")
    assert str(problem.location) == app.site.url("/:3")


@pytest.mark.parametrize("check", ["navigator.modelContext", "'modelContext' in navigator"])
async def test_code_that_looks_only_for_the_old_name(app, check):
    await app.visit(app.site.raw(f"<script>if ({check}) navigator.modelContext.registerTool({{}})</script>"))
    await expect(app, "legacy-api", "Use document.modelContext")


async def test_code_that_looks_for_both_names_is_fine(app):
    await app.visit(app.site.raw("<script>navigator.modelContext ?? document.modelContext</script>"))
    assert app.controller.top.api_reads.keys() == {"navigator", "document"}
    assert app.problem_codes() == []


async def test_an_error_page_from_the_server(app):
    await app.visit(app.site.url("/missing"))
    await expect(app, "http-error", "404")


@pytest.mark.parametrize("mode", ["open", "closed"])
async def test_a_password_field_in_a_shadow_root_is_known(app, mode):
    await app.open(html=shadow(mode, form(fields="<input name=word type=password><button>Go</button>")))
    await eventually(lambda: [tool.password_fields for tool in app.listed()], [("word",)])


async def test_a_sandboxed_iframe_lacks_allow_and_no_header_is_blamed(app):
    app.site.page(REGISTER, path="/child")
    await app.open("iframe('/child', {sandbox: 'allow-scripts'})")
    await expect(app, "iframe-allow", 'allow="tools"')


async def test_a_parents_header_must_name_the_iframes_origin(app):
    child = app.site.page(REGISTER, path="/child", host="localhost")
    await app.open(f"iframe('{child}')", headers={"Permissions-Policy": "tools=(self)"})
    await expect(app, "permissions-policy", f'tools=(self "{app.site.url("", "localhost")}")')


async def test_a_circular_schema_is_not_taken_for_a_missing_description(app):
    await app.open("const s = {}; s.description = s; tool('t', undefined, {inputSchema: s}).catch(() => {})")
    await expect(app, "registration-rejected", "circular")


@pytest.mark.parametrize(
    ("then", "codes"),
    [("navigator.modelContext", ["legacy-api"]), ("navigator.modelContext ?? document.modelContext", [])],
)
async def test_the_old_name_after_a_polyfill_that_stood_aside(app, then, codes):
    await app.visit(app.site.raw(f"<script>(function polyfill() {{ document.modelContext }})(); {then}</script>"))
    assert app.problem_codes() == codes


@pytest.mark.parametrize(
    ("html", "says"),
    [
        ("<script>\nregister({</script>", "SyntaxError: Unexpected end of input (SITE/:2)"),
        ("<script type=module src=/gone.js></script>", "SITE/gone.js did not load (HTTP status 404)"),
    ],
)
async def test_a_script_that_fails_explains_an_empty_list_only(app, html, says):
    await app.visit(app.site.raw(html))
    await expect(app, "script-error", says.replace("SITE", app.site.url("")))
    await app.js(REGISTER.replace("mc?", "document.modelContext"))
    await eventually(app.problem_codes, [])


async def test_a_request_that_is_no_script_is_not_blamed(app):
    await app.visit(app.site.raw("<script>fetch('/segment.ts').then(answer => answer.text())</script>"))
    await eventually(
        lambda: any(getattr(row, "ended", None) and row.url.endswith(".ts") for row in app.state.timeline[-9:])
    )
    assert app.problem_codes() == []


async def test_a_form_in_a_blocked_blank_iframe(app):
    await app.open(f"""iframe('', {{allow: "tools 'none'"}}).contentDocument.body.innerHTML = '{form()}'""")
    await expect(app, "iframe-allow", 'allow="tools"')
