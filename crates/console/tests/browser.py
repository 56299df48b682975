"""The owner's part of the browser tests: `browser.py SCENARIO SIGN_IN_LINK`."""

import os
import re
import shutil
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin

from playwright.sync_api import Locator, Page, expect, sync_playwright

PAGES = ["chat", "inbox", "rules", "progress", "memory", "drive", "agents", "journal"]
MARKUP = "<img src=x onerror=alert(1)><b id=planted>bold</b>"
PATIENCE_MILLISECONDS = 30_000


class OtherSite(BaseHTTPRequestHandler):
    """A blank page on another port, which notes what is asked of it."""

    asked: list[str] = []  # noqa: RUF012

    def do_GET(self) -> None:
        self.asked.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def press(within: Page | Locator, name: str) -> None:
    within.get_by_role("button", name=name, exact=True).last.click()


def visit(page: Page, name: str) -> None:
    page.locator(".sidebar").get_by_role("link", name=name).click()
    expect(page.locator(".sidebar [aria-current]")).to_contain_text(name)
    expect(page.locator("main[aria-busy]")).to_have_count(0)


def send(page: Page, text: str) -> None:
    expect(page.locator(".composer .primary")).to_be_visible()
    page.locator(".composer textarea").fill(text)
    page.keyboard.press("Enter")


def correct(page: Page, link: str) -> None:
    assert "code" not in page.url
    send(page, "How do I install requests?")
    expect(page.locator(".prose code")).to_have_text("pip install requests")
    press(page, "Correct it")
    expect(page.get_by_label("What should it do from now on?")).to_be_focused()
    page.keyboard.type("Use uv, never pip.\n")
    expect(page.locator(".prose code").last).to_have_text("uv add requests")
    page.reload()
    expect(page.locator(".receipt")).to_contain_text("Learned: Use uv, never pip.")
    page.get_by_role("button", name="1 rule").click()
    expect(page.locator(".panel").get_by_role("link")).to_have_text("Use uv, never pip.")

    page.get_by_role("link", name="See the rule").click()
    expect(page.locator(".side.bad")).to_contain_text("pip install requests")
    visit(page, "Progress")
    expect(page.locator(".tile b").first).to_have_text("50")
    visit(page, "Rules")
    press(page, "Undo")
    expect(page.get_by_text("No rules yet")).to_be_visible()

    press(page, "Sign out")
    expect(page.get_by_label("Owner’s token")).to_be_visible()
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")
    page.get_by_label("Owner’s token").fill(os.environ["INGRAIN_TOKEN"])
    press(page, "Sign in")
    expect(page.locator(".composer")).to_be_visible()


def approve(page: Page, _: str) -> None:
    expect(page.locator(".sidebar .waiting")).to_have_text("1")
    visit(page, "Inbox")
    expect(page.locator(".diff")).to_contain_text("Count in whole crates.")
    expect(page.locator(".pair .side.bad").first).to_contain_text("Some")
    expect(page.locator(".pair .side.good").first).to_contain_text("crates")
    expect(page.locator(".advisers .side")).to_have_count(3)
    press(page, "Approve")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    visit(page, "Rules")
    expect(page.locator(".item.rule")).to_contain_text("On probation")

    visit(page, "Chat")
    send(page, "Write a list")
    press(page, "Allow once")
    expect(page.locator(".prose")).to_have_text("The list is written.")
    expect(page.locator(".tool:not(.failed)")).to_contain_text("write_file")


def markup(page: Page, link: str) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), OtherSite)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    other = f"http://127.0.0.1:{server.server_port}"

    def shows_as_text(selector: str, text: str = MARKUP) -> None:
        expect(page.locator(selector).first).to_contain_text(text)
        expect(page.locator("#planted, main img")).to_have_count(0)

    send(page, f"Echo {MARKUP} ![a cat]({other}/cat.png) [run](javascript:alert(1))")
    for selector in [".prose", ".ask"]:
        shows_as_text(selector)
    expect(page.locator(".prose a[href]")).to_have_text(["a cat"])

    for name, opener, verb, shown in [
        ("Rules", "New rule", "Add", "h1"),
        ("Memory", "New fact", "Remember", ".list"),
    ]:
        visit(page, name)
        press(page, opener)
        page.locator("dialog textarea").fill(f"I like {MARKUP}")
        press(page, verb)
        shows_as_text(shown)
    visit(page, "Journal")
    shows_as_text(".list")
    visit(page, "Agents")
    press(page, "New agent")
    page.get_by_label("Name").fill(MARKUP)
    press(page, "Create")
    shows_as_text("dialog .problem", "cannot hold '<'")
    page.get_by_label("Name").fill("小Z")
    press(page, "Create")
    expect(page.locator(".agent[aria-current] h3")).to_have_text("小Z")
    press(page, "Edit")
    page.locator("dialog textarea").fill(f"---\nname: 'Luna {MARKUP}'\n---\nAn agent.")
    press(page, "Save")
    shows_as_text(".tiles")
    page.goto(urljoin(link, f"/console/#/{MARKUP.replace('/', '%2F')}/rules"))
    shows_as_text(".empty")
    assert not OtherSite.asked, OtherSite.asked

    # Another port of this host is the same site to a cookie, so the browser does send it.
    page.goto(other)
    target = urljoin(link, "/console/api/learn")
    page.set_content(f'<form method="post" action="{target}"><button>Go</button></form>')
    with page.expect_response(target) as answer:
        press(page, "Go")
    assert answer.value.status == 403


def phone(page: Page, link: str) -> None:
    send(page, "Break down")
    expect(page.locator(".callout.bad")).to_contain_text("the model is unwell")
    expect(page.locator(".composer textarea")).to_have_value("Break down")
    send(page, "Tell a long story")
    expect(page.locator(".draft")).to_contain_text("Once upon")
    press(page, "Stop")
    expect(page.get_by_text("Stopped.", exact=True)).to_be_visible()

    send(page, "记住：我住在杭州。")
    expect(page.locator(".receipt")).to_contain_text("我住在杭州")
    page.get_by_role("link", name="See memory").click()
    press(page, "Edit")
    editor = page.locator("dialog textarea")
    editor.fill(editor.input_value().replace("杭州", "成都"))
    press(page, "Save")
    expect(page.locator(".list").first).to_contain_text("我住在成都")
    press(page, "Forget")
    press(page.locator("dialog"), "Forget")
    expect(page.get_by_text("No facts yet")).to_be_visible()

    visit(page, "Drive")
    page.get_by_label("New task").fill("Remind me every weekday at 9 to water the plants")
    page.keyboard.press("Enter")
    press(page, "Pause")
    expect(page.locator(".item").first).to_contain_text("Paused")
    press(page, "Mark Security satisfied")
    expect(page.locator(".need", has_text="Security")).to_contain_text("3 / 3")

    press(page, "中文")
    page.set_viewport_size({"width": 360, "height": 700})
    for name in reversed(PAGES):
        page.goto(urljoin(link, f"/console/#/main/{name}"))
        expect(page.locator(".sidebar [aria-current]")).to_have_attribute("href", f"#/main/{name}")
        expect(page.locator("main[aria-busy]")).to_have_count(0)
        expect(page.locator("h1")).to_be_visible()
        overflow = page.locator("main").evaluate("main => main.scrollWidth - main.clientWidth")
        assert overflow == 0, f"{name} is {overflow} pixels too wide"
    expect(page.get_by_role("link", name="新对话")).to_be_visible()


def decide(page: Page, _: str) -> None:
    expect(page.locator(".sidebar .waiting")).to_have_text("3")
    visit(page, "Inbox")
    press(page, "By train")
    expect(page.locator(".sidebar .waiting")).to_have_text("2")

    rhyme = page.locator(".proposal", has_text="Rhyme")
    for verb, words, shown in [
        ("Discuss", "Why now?", rhyme.get_by_text("It rambled twice.")),
        ("Reject", "I dislike verse.", page.locator("a.item", has_text="Rejected")),
    ]:
        press(rhyme, verb)
        page.locator("dialog textarea").fill(words)
        press(page.locator("dialog"), verb)
        expect(shown).to_be_visible()

    press(page, "Approve")
    expect(page.locator("dialog .diff")).to_contain_text("Be brief.")
    press(page.locator("dialog"), "Approve")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    visit(page, "Agents")
    expect(page.locator("pre").first).to_contain_text("Be brief.")
    expect(page.locator(".change", has_text="First seen").get_by_role("button")).to_have_count(0)


def oversee(page: Page, link: str) -> None:
    send(page, "When did the Tasman Bridge open?")
    expect(page.locator(".callout")).to_have_count(1)
    expect(page.locator(".callout")).to_contain_text("Possibly: It opened in 1964.")

    visit(page, "Progress")
    expect(page.locator(".tile b").nth(1)).to_have_text("\N{EN DASH}")
    expect(page.locator(".calibration .dot").first).to_be_visible()
    expect(page.get_by_text("right in 2 of 4")).to_be_visible()
    expect(page.get_by_text("Orders → 40 (it was 70)")).to_be_visible()

    visit(page, "Drive")
    press(page, "Defer")
    page.get_by_label("Why?").fill("After the holidays")
    press(page.locator("dialog"), "Defer")
    expect(page.get_by_text("No action waits for evidence.")).to_be_visible()
    cycle = urljoin(link, "/v1/agents/main/drive/cycle")
    owner = {"Authorization": f"Bearer {os.environ['INGRAIN_TOKEN']}"}
    assert any(
        page.request.post(cycle, headers=owner, data={"seed": seed}).json()["actions"]
        for seed in range(2, 20)
    )
    page.reload()
    press(page, "Do it now")
    expect(page.locator(".toast")).to_contain_text(re.compile("^(Completed|Failed): "))
    page.get_by_text("Lately settled").click()
    expect(page.get_by_text("After the holidays").first).to_be_visible()


SCENARIOS: dict[str, Callable[[Page, str], None]] = {
    scenario.__name__: scenario for scenario in [correct, approve, markup, phone, decide, oversee]
}


def main() -> None:
    _, scenario, link = sys.argv
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("INGRAIN_TEST_CHROMIUM") or shutil.which("chromium"),
            args=["--disable-background-networking", "--no-proxy-server"],
        )
        page = browser.new_page(locale="en-GB")
        faults: list[str] = []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("dialog", lambda dialog: faults.append(f"a script ran: {dialog.message}"))
        page.on(
            "console",
            lambda line: faults.extend([line.text] * ("Content Security Policy" in line.text)),
        )
        page.goto(link)
        try:
            expect(page.locator(".composer")).to_be_visible()
            SCENARIOS[scenario](page, link)
        finally:
            print(*faults, sep="\n", file=sys.stderr)
        assert not faults


if __name__ == "__main__":
    main()
