"""Why is my tool missing?"""

import pytest

from tests.support.scenarios import form, shadow
from tests.support.waiting import eventually
from webmcp_inspector.views.problems import problems

REGISTER = "mc?.registerTool({name: 't', description: 'd', execute() {}}).catch(() => {})"


async def expect(live, code, fix):
    await eventually(live.problem_codes, [code])
    (problem,) = problems(live.state)
    assert fix in problem.message
    return problem


@pytest.mark.parametrize(
    ("headers", "code", "fix"),
    [
        ({"Permissions-Policy": "tools=()"}, "permissions-policy", "tools=(self)"),
        ({"Origin-Agent-Cluster": "?0"}, "origin-keying", "Origin-Agent-Cluster"),
    ],
)
async def test_headers(live, headers, code, fix):
    await live.open(REGISTER, headers=headers)
    await expect(live, code, fix)


async def test_insecure_context(live):
    await live.visit("data:text/html,<p>Hello")
    await expect(live, "insecure-context", "HTTPS")


@pytest.mark.parametrize(("script", "html"), [(REGISTER, ""), ("", form())])
async def test_iframe_without_allow(live, script, html):
    live.site.raw("An advert", path="/advert")
    child = live.site.page(script, html, path="/child", host="localhost")
    await live.open(f"iframe('{child}', {{}}); iframe('{live.site.url('/advert', 'localhost')}', {{}})")
    await expect(live, "iframe-allow", 'allow="tools"')


async def test_an_iframe_that_its_own_header_blocks(live):
    child = live.site.page(REGISTER, path="/child", host="localhost", headers={"Permissions-Policy": "tools=()"})
    await live.open(f"iframe('{child}')")
    await expect(live, "permissions-policy", "header")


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
async def test_forms(live, html, code, fix):
    await live.open(html=html)
    await expect(live, code, fix)


async def test_a_form_problem_comes_and_goes_with_the_form(live):
    await live.open()
    await live.js("document.body.innerHTML = '<form toolname=t></form>'")
    await expect(live, "form-missing-description", "")
    await live.js("document.forms[0].setAttribute('tooldescription', 'd')")
    await eventually(lambda: (live.names(), live.problem_codes()), (["t"], []))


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
async def test_a_rejection_that_the_page_catches_has_its_reason_and_line(live, second, code):
    script = f"const mc = document.modelContext; {REGISTER}\n\nmc.registerTool({{...{second}, execute() {{}}}}).catch(() => {{}})"
    await live.visit(live.site.raw(f"<script>{script}</script>"))
    problem = await expect(live, code, "InvalidStateError")
    assert str(problem.location) == live.site.url("/:3")


@pytest.mark.parametrize("check", ["navigator.modelContext", "'modelContext' in navigator"])
async def test_code_that_looks_only_for_the_old_name(live, check):
    await live.visit(live.site.raw(f"<script>if ({check}) navigator.modelContext.registerTool({{}})</script>"))
    await expect(live, "legacy-api", "Use document.modelContext")


async def test_code_that_looks_for_both_names_is_fine(live):
    await live.visit(live.site.raw("<script>navigator.modelContext ?? document.modelContext</script>"))
    assert live.session.top.api_reads.keys() == {"navigator", "document"}
    assert live.problem_codes() == []


async def test_an_error_page_from_the_server(live):
    await live.visit(live.site.url("/missing"))
    await expect(live, "http-error", "404")


@pytest.mark.parametrize("mode", ["open", "closed"])
async def test_a_password_field_in_a_shadow_root_is_known(live, mode):
    await live.open(html=shadow(mode, form(fields="<input name=word type=password><button>Go</button>")))
    await eventually(lambda: [tool.password_fields for tool in live.listed()], [("word",)])


async def test_a_sandboxed_iframe_lacks_allow_and_no_header_is_blamed(live):
    live.site.page(REGISTER, path="/child")
    await live.open("iframe('/child', {sandbox: 'allow-scripts'})")
    await expect(live, "iframe-allow", 'allow="tools"')


async def test_a_parents_header_must_name_the_iframes_origin(live):
    child = live.site.page(REGISTER, path="/child", host="localhost")
    await live.open(f"iframe('{child}')", headers={"Permissions-Policy": "tools=(self)"})
    await expect(live, "permissions-policy", f'tools=(self "{live.site.url("", "localhost")}")')


async def test_a_circular_schema_is_not_taken_for_a_missing_description(live):
    await live.open("const s = {}; s.description = s; tool('t', undefined, {inputSchema: s}).catch(() => {})")
    await expect(live, "registration-rejected", "circular")


@pytest.mark.parametrize(
    ("then", "codes"),
    [("navigator.modelContext", ["legacy-api"]), ("navigator.modelContext ?? document.modelContext", [])],
)
async def test_the_old_name_after_a_polyfill_that_stood_aside(live, then, codes):
    await live.visit(live.site.raw(f"<script>(function polyfill() {{ document.modelContext }})(); {then}</script>"))
    assert live.problem_codes() == codes


@pytest.mark.parametrize(
    ("html", "says"),
    [
        ("<script>\nregister({</script>", "SyntaxError: Unexpected end of input (SITE/:2)"),
        ("<script type=module src=/gone.js></script>", "SITE/gone.js did not load (HTTP status 404)"),
    ],
)
async def test_a_script_that_fails_explains_an_empty_list_only(live, html, says):
    await live.visit(live.site.raw(html))
    await expect(live, "script-error", says.replace("SITE", live.site.url("")))
    await live.js(REGISTER.replace("mc?", "document.modelContext"))
    await eventually(live.problem_codes, [])


async def test_a_request_that_is_no_script_is_not_blamed(live):
    await live.visit(live.site.raw("<script>fetch('/segment.ts').then(answer => answer.text())</script>"))
    await eventually(
        lambda: any(getattr(row, "ended", None) and row.started.url.endswith(".ts") for row in live.state.timeline[-9:])
    )
    assert live.problem_codes() == []


async def test_a_form_in_a_blocked_blank_iframe(live):
    await live.open(f"""iframe('', {{allow: "tools 'none'"}}).contentDocument.body.innerHTML = '{form()}'""")
    await expect(live, "iframe-allow", 'allow="tools"')
