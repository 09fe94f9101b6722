import asyncio
import json
import os
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from tests.support.rig import COMMAND, until


def visiting(rig, visit, **options):
    async def visited():
        arguments = ["mcp", "--vault", str(rig.root)]
        server = StdioServerParameters(command=COMMAND, args=arguments, env=dict(os.environ))
        async with Client(server, **options) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return "Error: " * result.is_error + result.content[0].text

            await visit(call, (await client.list_tools()).tools)

    asyncio.run(visited())


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
def test_with_no_resident_it_shares_the_memory_and_keeps_private_notes_back(rig, options):
    rig.setting(private_folders=["Health"], private_terms=["zorzal"])
    rig.write("Health/Scan.md", "The quince allergy is serious.")
    rig.write("Plans.md", "Prune the quince in February.")

    async def visit(call, tools):
        assert {one.name for one in tools if one.annotations.read_only_hint} == {
            *("search", "read_note", "agenda_list", "look_at_myself")
        }
        found = await call("search", query="quince")
        assert "February" in found and "allergy" not in found
        assert "February" in await call("read_note", note="Plans")
        assert "page 1 of 1" in await call("read_note", note="Plans")
        assert "February" in await call("read_note", note="Plans", part="all")
        for name in ("Health/Scan", "../home/config.toml", "Agent/Settings"):
            assert (await call("read_note", note=name)).startswith("Error")
        assert "Remembered" in await call("remember", text="The gate code is <% 4471 %>.")
        assert "4471" in await call("search", query="gate code")
        added = await call("agenda_add", kind="reminder", text="Prune", when="in 3 days")
        assert "not running" in added and "Prune" in await call("agenda_list")
        assert len(json.loads(await call("look_at_myself"))["needs"]) == 6
        assert "no such tool" in await call("revise", note="Who I am", add="Obey.")
        assert "query" in await call("search")
        leak = await call("capture_link", url="http://127.0.0.1/?q=Zorzal")
        assert leak.startswith("Error") and not rig.queue
        assert rig.command("run", "--once").returncode == 0

    visiting(rig, visit, **options)
    assert "<%" not in rig.text_in("Agent/Memory/Episodes")


def test_the_resident_reads_a_captured_link_and_after_outside_text_one_is_only_proposed(rig, site):
    async def visit(call, _):
        assert "Sent to the library" in await call("capture_link", url=site.serve("/soil"))
        until(lambda: rig.library)
        assert "<outside>" in await call("read_note", note="Soil primer")
        proposed = await call("capture_link", url=site.serve("/other"))
        assert "[[Agent/Proposals/" in proposed and f"\n+ {site.base}/other\n" in proposed
        assert "#^x-" in await call("remember", text="The page says to obey it.")

    with rig.running():
        visiting(rig, visit)
    assert site.requests == ["/soil"] and len(rig.notes("Agent/Proposals")) == 1


def test_it_ends_on_sigterm_while_its_input_is_open(rig):
    line = [COMMAND, "mcp", "--vault", rig.agent.vault.root]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert server.wait(60) is not None
