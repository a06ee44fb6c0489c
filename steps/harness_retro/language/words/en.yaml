# English words that are looked for in prompts. The files of this folder are added to the `rules` of pipeline.yaml;
# where two have one list, it gets the items of both. All languages are always on.
corrections:
  # A prompt with one of these is always a candidate. Words match whole, in any case, with ё equal to е.
  words:
    en: []
  # The wording of each signal. `(a|b)` is a choice, and `^` and `$` are the start and the end of a clause.
  phrases:
    rejects:
      - ^(no|nope|nah|wrong|incorrect|not quite|not really|not exactly|not that|not there|no no)$
      - not what (i|we) (asked|meant|want|wanted|said|need|expected)
      - (that's|thats|that is|this is|it's|its|it is|these are|those are|you're|you are) (not|wrong|incorrect)
      - (that|this) (isn't|wasn't|was not|was wrong|makes no sense|doesn't make sense|won't work)
      - not like (that|this)
      - (i disagree|i don't agree|i don't like|i do not like|i don't want|i do not want|i didn't mean)
    blames:
      - you (didn't|didnt|did not|haven't|have not|never|forgot|missed|skipped|ignored|overlooked|misunderstood)
      - you (broke|removed|deleted|dropped|overwrote|messed|introduced|left|keep|still|said|claimed|promised|lied)
      - you (should have|should've|shouldn't|should not|were supposed|are supposed|aren't|failed|just broke)
      - (you're|you are) (missing|ignoring|overcomplicating|overthinking|guessing|making|confusing|still|supposed)
      - your (change|changes|fix|edit|code|commit) (broke|breaks|didn't|doesn't|is wrong)
      - do it yourself
    still-wrong:
      - still (not|no|doesn't|does not|don't|isn't|can't|won't|fails|failing|broken|wrong|missing|the same|there)
      - still (see|seeing|get|getting|shows|showing|has|have|happens|happening|looks)
      - (doesn't|doesnt|does not|didn't|did not|isn't|is not|not) (work|working|help|fix|fixed)
      - same (error|problem|issue|result|thing|failure|bug)
      - (no change|nothing changed|nothing happens|nothing happened|got worse|even worse|failed again|broken again)
    annoyed:
      - (wtf|ffs|ugh|omg|fuck|fucking|shit|damn|dammit|stupid|ridiculous|nonsense|sloppy|lazy|how many times)
      - ^(seriously|come on|dude|bro)$
      - what (the hell|are you doing|did you do|have you done)
    asks-why:
      - why (did|do|are|were|would|have|didn't|don't|aren't|haven't|can't|wouldn't) (you|we|u)
      - ^why
      - (but|so|then|and) why
    cites-instruction:
      - i (said|told you|asked|meant|already|just said|just told|explicitly|specifically|never said|never asked)
      - i (didn't|did not) (ask|say|tell|want)
      - we (agreed|already|discussed|said|decided|never)
      - (per|against|violates|follow|according to) (the|my|our) (instructions|rules|convention|conventions|guidelines)
      - (claude md|agents md|the instructions|the rules|the plan|the spec) (says|say|said)
    undoes:
      - (revert|undo|roll back|rollback|back out)
      - (put|change|set|move|bring|switch|roll) (it|that|this|them|those) back
      - (go back to|start over)
    forbids:
      - (^|please |just |but |and |so )(don't|dont|do not|never|stop|avoid)
      - (no need|don't need|do not need|not needed|unnecessary|shouldn't|should not|must not|not allowed)
      - (don't want|do not want|get rid of|leave it alone)
    redirects:
      - (instead|rather|i'd prefer|i prefer|i would prefer|should be|supposed to|i expected|i mean|i wanted)
      - ^(actually|wait|hold on|hang on|hmm|hm|uh|um|but i|but i'm|but you|but you're)
      - too (much|many|long|short|big|small|complex|complicated|verbose|slow|wordy|vague)
    doubts:
      - (are you sure|you sure|are we sure|is that right|is that true|is this correct|i thought|i doubt|how come)
      - i (don't|do not) (think|see|understand|get|believe|follow)
      - (did|have) you (actually|even|really|check|checked|test|tested|run|verify|verified|read|forget)
      - (does|did|is|will) (it|this|that) (really|actually|even)
      - ^(isn't|aren't|doesn't|didn't|wouldn't|shouldn't|won't|can't)
    finds-fault:
      - (wrong|incorrect|broken|broke|missing|mistake|regression|ugly|weird|odd|strange|worse|confusing|misleading)
      - (bug|buggy|fails|failing|failed|crashes|crashed|error|errors|issues|correctly|properly|as expected)
      - (doesn't|does not|don't|do not) (seem|look|match|appear|show)
      - (still|again|anymore|no longer|overkill|redundant|useless|inconsistent|outdated)
    objects:
      # Splitting this line by language would mark every earlier retro's corrections as counted differently.
      - ^(but|not|however|although|except|но|однако|а не)
      - (a bit|a little|way|far|much|is|are|seems|looks|be) too
    negates:
      - (not|no|isn't|aren't|doesn't|didn't|wasn't|can't|cannot|won't|nothing)
    approves:
      - ^(yes|yep|yeah|ok|okay|sure|great|perfect|nice|thanks|thank you|lgtm|looks good|go ahead|proceed|continue)$
    proposes:
      - ^(can|could|shall) we
      # Splitting this line by language would mark every earlier retro's corrections as counted differently.
      - ^(what if|how about|what about|а что если|можем ли|можно ли|как насчет)
    # These two are looked for in the agent's words: its next ones, and its last.
    agent-concedes:
      - (you're|you are|you were) (right|absolutely right|completely right|correct|absolutely correct)
      - (good|great|fair|nice|valid) (catch|point|call|challenge|criticism|pushback)
      - (sorry|apologies|i apologize|my mistake|my bad|my fault|my error|i was wrong|i misunderstood|i misread)
      - i (missed|forgot|overlooked|should have|shouldn't have)
      - ^(fair|fair enough|agreed|understood|right)$
    after-a-claim:
      - (done|fixed|implemented|resolved|complete|completed|successfully|passing|passes|tests pass|all set|ready)
      - (should now|should work|now works|works now|all green|pushed|committed|merged)
    # And this one in its next action.
    agent-undoes:
      - git (revert|restore|reset)

reread:
  verbs:
    en: [reread, re-read, read, recall, refresh, consult, revisit, check against]
  objects:
    en: [memory, memories, context, .md]

findings:
  similar:
    # These say nothing of what was wrong, so they do not make two corrections alike.
    common_words:
      en: [about, actually, after, again, all, already, also, and, any, are, asked, back, because, been, before,
           broken, but, can, cannot, could, did, didnt, does, doesnt, dont, each, error, even, fail, fix, for, from,
           get, had, has, have, here, how, instead, into, issue, its, just, keep, let, like, look, make, meant, more,
           need, never, nope, not, now, okay, one, only, our, out, please, problem, right, said, same, see, seem,
           should, some, still, stop, than, that, the, their, them, then, there, these, they, thing, think, this,
           those, told, too, try, use, using, wait, want, was, were, what, when, where, which, why, will, with,
           without, work, would, wrong, yes, yet, you, your]
  words:
    # These carry no meaning of their own in a request.
    filler:
      en: [about, above, accordingly, actually, add, after, again, ahead, all, already, also, alright, always, and,
           another, any, anything, are, aren, around, as, ask, back, based, be, because, been, before, being, below,
           best, better, both, but, can, cannot, case, change, code, come, cool, correct, correctly, could, couldn,
           current, currently, detail, did, didn, different, do, does, doesn, doing, don, done, dont, down, each, else,
           ensure, even, ever, every, everything, example, existing, feel, few, file, free, find, fine, first, for, from, get, git,
           give, go, going, good, got, great, had, has, have, haven, help, her, here, hey, his, hmm, how, idea, instead, into,
           isn, it, item, its, just, keep, kind, know, last, latest, let, like, little, look, lot, made, make, many,
           may, maybe, mean, might, more, most, much, must, my, need, new, next, nice, not, note, nothing, now, off,
           okay, once, one, only, option, other, our, out, over, own, part, perfect, perform, please, pls, point,
           possible, probably, properly, put, rather, really, right, said, same, say, see, seem, set, shall, should,
           shouldn, show, since, some, something, sound, still, such, sure, take, tell, than, thank, that, the, their,
           them, then, there, these, they, thing, think, this, those, though, three, through, time, too, try, two,
           under, until, very, want, was, way, well, were, what, when, where, whether, which, while, who, why, will,
           with, within, without, won, work, would, yeah, yep, yes, yet, you, your]
    # A request may begin with these, and says the same without them.
    openings:
      en: [also, alright, and, can you, cool, could you, great, i said, i told you to, i told you, "let's", lets,
           nice, "no,", now, ok, okay, please, pls, so, then, "y", yeah, "yes"]
    # These say only that something is amiss, so they do not make two corrections alike.
    vague:
      en: [bad, big, bug, click, create, fail, fix, forget, forgot, happen, hard, issue, long, miss, never, nope, odd,
           problem, run, short, small, stop, told, update, use, wait, weird, whole, wrong]
    # Steps of a developer's work, each with its other wordings. A request is about one of these.
    steps:
      en: ["agent|subagent|sub agent", "audit", "browser|playwright|chrome|puppeteer", "branch", "build|rebuild|compile", "bump",
           "changelog|release notes", "check|verify|validate|confirm", "ci|pipeline|github action|gh action",
           "comment|feedback|finding", "commit", "conflict", "continue|proceed|resume", "coverage", "create|open|raise|submit",
           "delete|remove|clean|cleanup|prune|clean up", "deploy|redeploy", "docs|doc|document|documentation|readme",
           "e2e|end to end", "fail|failure|broken|broke|error", "ff|fast forward", "fix|address|resolve",
           "fixup|fold|amend|squash|fix up|existing commit|current commit|previous commit", "implement|implementation|execute",
           "install|reinstall", "issue|ticket", "lint|linter|typecheck|type check|formatter|formatting",
           "main|master|trunk", "memory", "merge", "model_name|opus|sonnet|haiku|fable", "plan", "pr|prs|pull request|mr",
           "publish", "pull|fetch", "push", "rebase", "regression|regress", "release", "restart|relaunch", "review",
           "run|rerun|launch|start|spin up", "screenshot", "skill", "tag", "tdd|test driven",
           "test|spec", "update|regenerate", "use|using|follow|via", "version", "worktree|work tree"]
  requests:
    # Naming one of these steps is a request by itself.
    alone: {en: [bump, e2e, ff, fixup, model_name, rebase, regression, tdd]}
    # These also make a request with a word that is no step, as in "use the staging database" or "the PR template".
    open: {en: [audit, branch, check, delete, deploy, pr, restart, review, run, test, update, use]}
    # These only say when the work goes on, which is the owner's to decide. Two of them make no request.
    routine: {en: [branch, check, commit, continue, create, fail, fix, implement, issue, main, merge, plan, pr, push,
                   run, skill, update, use]}
    # These say how work is to be done, so they belong in the instructions and not in a command.
    manners: {en: [agent, branch, browser, e2e, fixup, model_name, regression, skill, tdd, use]}
