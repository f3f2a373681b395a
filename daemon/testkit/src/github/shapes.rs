//! GitHub's JSON, with every field that its schema requires.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Check, Checker, Hub, Thread};

const LINK: &str = "https://api.github.com/";

/// `filler` names the required fields that say nothing here. `NAME=JSON` gives a value; a bare name is a link.
fn with(mut fields: Value, filler: &str) -> Value {
    for field in filler.split_whitespace() {
        let (name, value) = field.split_once('=').map_or((field, json!(LINK)), |(name, value)| {
            (name, value.parse().unwrap_or_else(|_| json!(value)))
        });
        fields.as_object_mut().unwrap().entry(name).or_insert(value);
    }
    fields
}

fn urls(names: &str) -> String {
    names.split_whitespace().map(|name| format!("{name}_url ")).collect::<String>()
        + "id=1 node_id=n url html_url"
}

fn links(names: &str) -> Value {
    names.split_whitespace().map(|name| (name, json!({ "href": LINK }))).collect()
}

pub fn user(login: &str) -> Value {
    let kind = if login.ends_with("[bot]") { "Bot" } else { "User" };
    let filler = urls(
        "avatar events followers following gists organizations received_events repos starred subscriptions",
    );
    with(json!({ "login": login, "type": kind, "site_admin": false, "gravatar_id": "" }), &filler)
}

pub fn viewer(login: &str) -> Value {
    let filler = "name=null company=null blog=null location=null email=null hireable=null bio=null public_repos=0 \
                  public_gists=0 followers=0 following=0 created_at=2020-01-01T00:00:00Z updated_at=2020-01-01T00:00:00Z";
    with(user(login), filler)
}

pub fn team(id: u64) -> Value {
    let filler = urls("members repositories")
        + " name=Core slug=core description=null permission=pull type=organization parent=null";
    with(json!({ "id": id }), &filler)
}

pub fn own_team(id: u64) -> Value {
    let times = "created_at=2020-01-01T00:00:00Z updated_at=2020-01-01T00:00:00Z";
    let filler = urls("repos events hooks issues members public_members avatar")
        + " login=acme description=null has_organization_projects=true has_repository_projects=true public_repos=0 \
           public_gists=0 followers=0 following=0 type=Organization archived_at=null ";
    let mut team = with(team(id), &format!("members_count=2 repos_count=1 {times}"));
    team["organization"] = with(json!({}), &(filler + times));
    team
}

pub fn repository(hub: &Hub) -> Value {
    let (owner, name) = hub.name.split_once('/').unwrap();
    let mut owner = user(owner);
    owner["type"] = json!("Organization");
    let fields = json!({
        "id": hub.id, "name": name, "full_name": hub.name, "owner": owner, "archived": hub.is_archived,
        "default_branch": hub.default_branch, "html_url": format!("https://github.com/{}", hub.name),
    });
    let filler = urls(
        "archive assignees blobs branches collaborators comments commits compare contents contributors deployments \
         downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels \
         languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags \
         teams trees clone git ssh svn",
    ) + " description=null fork=false private=true forks=0 forks_count=0 has_issues=true has_projects=true \
         has_wiki=true has_pages=false has_discussions=false has_downloads=true homepage=null language=null \
         disabled=false mirror_url=null open_issues=0 open_issues_count=0 license=null size=1 stargazers_count=0 \
         watchers=0 watchers_count=0 network_count=0 subscribers_count=0 pushed_at=2020-01-01T00:00:00Z \
         created_at=2020-01-01T00:00:00Z updated_at=2020-01-01T00:00:00Z";
    with(fields, &filler)
}

fn page_of(name: &str, thread: &Thread) -> String {
    format!(
        "https://github.com/{name}/{}/{}",
        if thread.head.is_some() { "pull" } else { "issues" },
        thread.number
    )
}

pub fn issue(hub: &Hub, thread: &Thread) -> Value {
    let assignees: Vec<Value> = thread.assignees.iter().map(|login| user(login)).collect();
    let mut fields = json!({
        "number": thread.number, "title": thread.title, "user": user(&thread.author),
        "body": Some(&thread.body).filter(|body| !body.is_empty()),
        "state": if thread.closed_at.is_some() { "closed" } else { "open" },
        "assignee": assignees.first(), "assignees": assignees, "html_url": page_of(&hub.name, thread),
        "comments": thread.timeline.iter().filter(|event| event["event"] == "commented").count(),
        "created_at": thread.created_at, "updated_at": thread.updated_at, "closed_at": thread.closed_at,
    });
    if thread.head.is_some() {
        let merged_at = thread.closed_at.filter(|_| thread.is_merged);
        fields["draft"] = thread.is_draft.into();
        fields["pull_request"] = with(json!({ "merged_at": merged_at }), "url html_url diff_url patch_url");
    }
    let filler = urls("comments events labels repository")
        + " labels=[] milestone=null locked=false author_association=MEMBER";
    with(fields, &filler)
}

pub fn pull(hub: &Hub, thread: &Thread) -> Value {
    let tip =
        with(json!({ "sha": thread.head, "repo": repository(hub), "user": user("acme") }), "label=a ref=a");
    let mut fields = issue(hub, thread);
    let merge = fields.as_object_mut().unwrap().remove("pull_request").unwrap();
    let Value::Object(more) = json!({
        "head": tip, "base": tip, "draft": thread.is_draft, "merged": thread.is_merged, "merged_at": merge["merged_at"],
        "requested_reviewers": thread.reviewers.iter().map(|login| user(login)).collect::<Value>(),
        "requested_teams": thread.teams.iter().map(|id| team(*id)).collect::<Value>(),
        "review_comments": thread.line_comments.len(),
        "_links": links("self html issue comments review_comments review_comment commits statuses"),
    }) else {
        unreachable!()
    };
    fields.as_object_mut().unwrap().extend(more);
    let filler = urls("commits diff issue patch review_comment review_comments statuses")
        + " merge_commit_sha=null auto_merge=null additions=1 deletions=0 changed_files=1 commits=1 mergeable=null \
           mergeable_state=unknown maintainer_can_modify=false merged_by=null";
    with(fields, &filler)
}

pub fn event(name: &str, actor: &str, time: Timestamp, mut more: Value) -> Value {
    more["actor"] = user(actor);
    let filler = "id=1 node_id=n url commit_id=null commit_url=null performed_via_github_app=null";
    with(more, &format!("event={name} created_at={time} {filler}"))
}

pub fn comment(repository: &str, thread: &Thread, author: &str, text: &str) -> Value {
    let fields = json!({
        "event": "commented", "actor": user(author), "user": user(author), "body": text,
        "created_at": thread.updated_at, "updated_at": thread.updated_at,
        "html_url": format!("{}#issuecomment-{}", page_of(repository, thread), thread.timeline.len() + 1),
    });
    with(fields, &(urls("issue") + " author_association=MEMBER"))
}

pub fn line_comment(author: &str, text: &str, time: Timestamp) -> Value {
    let links = links("self html pull_request");
    let fields = json!({ "user": user(author), "body": text, "created_at": time, "updated_at": time, "_links": links });
    let filler = " pull_request_review_id=1 diff_hunk=@@ path=a.rs commit_id=a original_commit_id=a author_association=MEMBER";
    with(fields, &(urls("pull_request") + filler))
}

pub fn review(author: &str, time: Timestamp) -> Value {
    let fields = json!({ "user": user(author), "submitted_at": time, "_links": links("html pull_request") });
    with(
        fields,
        &(urls("pull_request")
            + " event=reviewed state=approved body=null commit_id=a author_association=MEMBER"),
    )
}

/// It has no actor and no `created_at`.
pub fn commit(name: &str, email: &str, time: Timestamp) -> Value {
    let person = json!({ "name": name, "email": email, "date": time });
    let verification = json!({ "verified": false, "reason": "unsigned", "signature": null, "payload": null, "verified_at": null });
    let fields = json!({ "author": person, "committer": person, "tree": with(json!({}), "sha=a url"), "verification": verification });
    with(fields, "event=committed sha=a node_id=n url html_url message=Work parents=[]")
}

fn outcome(check: &Check) -> Value {
    json!({
        "id": check.id, "name": check.name, "head_sha": check.commit, "conclusion": check.conclusion,
        "status": if check.conclusion.is_some() { "completed" } else { "in_progress" },
        "created_at": check.time, "started_at": check.time, "updated_at": check.time,
        "completed_at": check.conclusion.map(|_| check.time),
        "html_url": format!("https://github.com/acme/app/runs/{}", check.id),
    })
}

pub fn run(hub: &Hub, check: &Check) -> Value {
    let mut fields = outcome(check);
    fields["workflow_id"] = json!(check.name.bytes().map(u64::from).sum::<u64>());
    (fields["repository"], fields["head_repository"]) = (repository(hub), repository(hub));
    let filler = urls("jobs logs check_suite cancel rerun artifacts workflow")
        + " head_branch=a run_number=1 display_title=a event=pull_request path=ci.yml head_commit=null pull_requests=[]";
    with(fields, &filler)
}

/// A run has one job, `test`.
pub fn job(check: &Check) -> Value {
    let step = |number: u8, name: &str, conclusion| json!({ "number": number, "name": name, "status": "completed", "conclusion": conclusion, "started_at": check.time });
    let mut fields = outcome(check);
    fields["steps"] = json!([step(1, "Set up job", Some("success")), step(2, "Run tests", check.conclusion)]);
    fields["name"] = json!("test");
    let filler = urls("run check_run")
        + " run_id=1 workflow_name=null head_branch=a labels=[] runner_id=null runner_name=null runner_group_id=null \
           runner_group_name=null";
    with(fields, &filler)
}

pub fn check_run(check: &Check) -> Value {
    let slug = if check.checker == Checker::Actions { "github-actions" } else { "coverage" };
    let app = json!({ "slug": slug, "name": slug, "owner": user("acme"), "created_at": check.time, "updated_at": check.time });
    let mut fields = outcome(check);
    fields["app"] = with(app, &(urls("external") + " description=null permissions={} events=[]"));
    fields["output"] = with(
        json!({ "title": "Coverage fell" }),
        "summary=null text=null annotations_count=0 annotations_url",
    );
    with(fields, &(urls("details") + " external_id=null check_suite=null pull_requests=[]"))
}

pub fn status(check: &Check) -> Value {
    let state = check.conclusion.unwrap_or("pending");
    let fields =
        json!({ "context": check.name, "state": state, "created_at": check.time, "updated_at": check.time });
    with(fields, &(urls("target avatar") + " description=null"))
}
