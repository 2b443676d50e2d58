"""HTTP and the page. It needs the `serve` extra."""

from otherwords.errors import require_extra

require_extra("serve", "The server", ("fastapi", "fastapi_offline", "uvicorn"))
