"""`pytest -n auto fuzz/test_long.py --seconds 600`: one campaign for each operator."""

from pathlib import Path

from acl_py.testing.campaign.supervisor import Campaign
from acl_py.testing.campaign.worker import CampaignOptions


def test_campaign(kernel, seed, request):
    seconds = request.config.getoption("seconds") or 60
    campaign = Campaign(
        CampaignOptions((kernel.config_type.op,), seed=seed), Path("fuzz-failures"), 1, seconds
    )
    campaign.run()
    found = [f"{each.failure}\n  saved as {each.path}" for each in campaign.saved.values()]
    assert not found, "\n".join(found)
    assert campaign.distinct
