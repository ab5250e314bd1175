"""pydantic-ai's agent, streamed. See internal/work for the protocol."""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterable
from typing import Any

from pydantic_ai import Agent, AgentStreamEvent, RunContext, Tool, UsageLimits
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

work: dict[str, Any] = json.loads(sys.argv[1])


async def call(n: int, millis: int, text: str) -> str:
    if millis > 0:
        await asyncio.sleep(millis / 1000)
    return f"result n={n} len={len(text)};" + "x" * int(work["result_bytes"])


async def listen(_: RunContext[Any], events: AsyncIterable[AgentStreamEvent]) -> None:
    async for _event in events:
        pass


provider = AnthropicProvider(base_url=work["url"], api_key="dummy")
description = "Returns a sample result for the given text."
agent = Agent(
    AnthropicModel("claude-sonnet-5-5", provider=provider),
    tools=[Tool(call, name=f"tool_{i}", description=description) for i in range(work["tools"])],
)


async def converse() -> None:
    limits = UsageLimits(request_limit=None)
    result = await agent.run("Use the tools.", event_stream_handler=listen, usage_limits=limits)
    if not result.output.endswith("Done."):
        raise RuntimeError(f"the conversation ended with {result.output!r}")


async def repeat(n: int, at_once: bool) -> None:
    if at_once:
        await asyncio.gather(*(converse() for _ in range(n)))
    else:
        for _ in range(n):
            await converse()


async def main() -> None:
    await repeat(work["warm_ups"], False)
    began, spent = time.perf_counter(), time.process_time()
    await repeat(work["conversations"], work["at_once"])
    print(json.dumps({"cpu": time.process_time() - spent, "wall": time.perf_counter() - began}))


asyncio.run(main())
