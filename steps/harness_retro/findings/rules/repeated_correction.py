from harness_retro.findings.rule import Rule

RULE = Rule(find=lambda o: [], phrases={})
