import asyncio

import httpx2

from RobotMCPLibrary.auth.route import Route


def test_a_redirect_takes_no_header_of_the_connection_to_another_origin():
    seen = []

    def answer(request):
        seen.append((request.headers.get("x-gate"), request.headers["accept"]))
        return httpx2.Response(302, headers={"Location": "https://other.invalid/"} if len(seen) == 1 else {})

    async def get():
        route = Route("https://site.invalid/mcp", 1, headers={"X-Gate": "open", "Accept": "*/*"})
        options = {"transport": httpx2.MockTransport(answer), "event_hooks": {"request": [route.add_headers]}}
        async with httpx2.AsyncClient(follow_redirects=True, **options) as client:
            await client.get("https://site.invalid/token")

    asyncio.run(get())
    assert seen == [("open", "*/*"), (None, "*/*")]
