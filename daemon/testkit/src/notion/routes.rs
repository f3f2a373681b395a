//! The endpoints.

use axum::response::Response;
use serde_json::{Value, json};

use super::{Outcome, Refusal, StandInNotion, Workspace, content, only, people, query, require};
use crate::loopback::{Received, json_response};

pub fn answer(workspace: &mut Workspace, request: &Received) -> Response {
    let mut response = match workspace.route(request) {
        Ok(body) => json_response(200, body),
        Err(refusal) => json_response(refusal.0, refusal.body()),
    };
    let date = workspace.now.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
    response.headers_mut().insert("date", date.parse().unwrap());
    response
}

fn refuse<T>(status: u16, code: &str, message: &str) -> Outcome<T> {
    Err(Refusal(status, code.to_owned(), message.to_owned()))
}

fn not_found<T>() -> Outcome<T> {
    refuse(
        404,
        "object_not_found",
        "Make sure the relevant pages and databases are shared with your integration.",
    )
}

impl Workspace {
    fn route(&mut self, request: &Received) -> Outcome {
        if request.bearer() != Some(StandInNotion::TOKEN) {
            return refuse(401, "unauthorized", "API token is invalid.");
        }
        if request.header("notion-version") != Some("2026-03-11") {
            return refuse(400, "missing_version", "Notion-Version header failed validation.");
        }
        if request.body.len() > 500_000 {
            return refuse(413, "validation_error", "Request body too large.");
        }
        let (segments, body) = (request.segments(), request.json());
        let paging = json!({
            "start_cursor": request.query().get("start_cursor"),
            "page_size": request.query().get("page_size").map(|size| size.parse::<u64>().unwrap_or(0)),
        });
        let path: Vec<&str> = segments.iter().map(String::as_str).collect();
        match (request.method.as_str(), &path[..]) {
            ("GET", ["v1", "users", "me"]) => Ok(
                json!({ "object": "user", "type": "bot", "name": "Matins", "bot": { "workspace_name": "Acme" } }),
            ),
            ("GET", ["v1", "users"]) => self.listed(people(), &paging),
            ("POST", ["v1", "search"]) => self.search(&body),
            ("GET", ["v1", "pages", id]) => self.object("page", id),
            ("GET", ["v1", "data_sources", id]) => self.object("data_source", id),
            ("POST", ["v1", "data_sources", id, "query"]) => {
                only(&body, &["filter", "sorts", "start_cursor", "page_size"])?;
                let rows =
                    self.shown().into_iter().filter(|row| row["parent"]["data_source_id"] == *id).collect();
                let rows = query::rows(&self.object("data_source", id)?["properties"], rows, &body)?;
                self.listed(rows, &body)
            }
            ("POST", ["v1", "pages"]) => self.create(&body),
            ("PATCH", ["v1", "pages", id]) => self.update(id, &body),
            ("GET", ["v1", "blocks", id, "children"]) if self.broken.contains(*id) => {
                refuse(500, "internal_server_error", "Unexpected error occurred.")
            }
            ("GET", ["v1", "blocks", id, "children"]) => {
                self.page_of(id)?;
                let mut blocks = self.children.get(*id).cloned().unwrap_or_default();
                for block in &mut blocks {
                    let inner = self.children.get(block["id"].as_str().unwrap());
                    block["has_children"] = inner.is_some_and(|inner| !inner.is_empty()).into();
                }
                self.listed(blocks, &paging)
            }
            ("PATCH", ["v1", "blocks", id, "children"]) => {
                only(&body, &["children", "position"])?;
                Ok(
                    json!({ "object": "list", "results": self.append(id, &body["children"])?, "has_more": false }),
                )
            }
            ("DELETE", ["v1", "blocks", id]) => {
                self.touch(id)?;
                self.children.values_mut().for_each(|blocks| blocks.retain(|block| block["id"] != *id));
                Ok(json!({ "object": "block", "id": id, "in_trash": true }))
            }
            _ => refuse(400, "invalid_request_url", "Invalid request URL."),
        }
    }

    fn object(&self, kind: &str, id: &str) -> Outcome {
        self.objects.get(id).filter(|object| object["object"] == kind).cloned().map_or_else(not_found, Ok)
    }

    /// Oldest first.
    fn shown(&self) -> Vec<Value> {
        let mut shown: Vec<_> = self.objects.values().filter(|it| it["in_trash"] == false).cloned().collect();
        shown.sort_by_key(|object| object["id"].to_string());
        shown
    }

    fn search(&mut self, body: &Value) -> Outcome {
        only(body, &["sort", "start_cursor", "page_size"])?;
        let mut found = self.shown();
        found.retain(|object| !self.unindexed.contains(object["id"].as_str().unwrap()));
        if !body["sort"].is_null() {
            only(&body["sort"], &["timestamp", "direction"])?;
            require(
                body["sort"]["timestamp"] == "last_edited_time",
                "sort.timestamp should be last_edited_time",
            )?;
            found.sort_by_key(|object| object["last_edited_time"].to_string());
            if body["sort"]["direction"] == "descending" {
                found.reverse();
            }
        }
        self.listed(found, body)
    }

    fn listed(&mut self, all: Vec<Value>, paging: &Value) -> Outcome {
        let size =
            if paging["page_size"].is_null() { 100 } else { paging["page_size"].as_u64().unwrap_or(0) };
        require((1..=100).contains(&size), "page_size should be between 1 and 100")?;
        let start =
            paging["start_cursor"].as_str().map_or(Some(&0), |cursor| self.cursors.get(cursor)).copied();
        require(start.is_some(), "The start_cursor provided is invalid.")?;
        let end = all.len().min(start.unwrap() + self.most_results.min(size as usize));
        let next = (end < all.len()).then(|| self.new_id());
        self.cursors.extend(next.clone().map(|next| (next, end)));
        let results = &all[start.unwrap().min(end)..end];
        Ok(json!({ "object": "list", "results": results, "has_more": next.is_some(), "next_cursor": next }))
    }

    fn columns(&self, parent: &Value) -> Outcome {
        match parent["data_source_id"].as_str() {
            Some(id) => Ok(self.object("data_source", id)?["properties"].take()),
            None => Ok(json!({ "title": { "id": "title", "name": "title", "type": "title" } })),
        }
    }

    fn set(&self, page: &mut Value, properties: &Value) -> Outcome<()> {
        let columns = self.columns(&page["parent"])?;
        for (name, value) in properties.as_object().into_iter().flatten() {
            require(columns[name].is_object(), format!("{name} is not a property that exists."))?;
            page["properties"][name] = content::value(&columns[name], value)?;
        }
        Ok(())
    }

    pub(super) fn create(&mut self, body: &Value) -> Outcome {
        only(body, &["parent", "properties", "children"])?;
        let (kind, id) = content::kind(&body["parent"], &["type"])?;
        require(
            ["page_id", "data_source_id"].contains(&kind),
            format!("parent.{kind} should be not present"),
        )?;
        let parent = self.object(kind.trim_end_matches("_id"), id.as_str().unwrap_or_default())?;
        require(parent["in_trash"] == false, "Can't edit block that is archived.")?;
        self.new_page(
            json!({ "type": kind, kind: id }),
            &body["properties"],
            body.get("children").unwrap_or(&json!([])),
        )
    }

    pub(super) fn new_page(&mut self, parent: Value, properties: &Value, children: &Value) -> Outcome {
        let mut page = self.new_object("page");
        for (name, column) in self.columns(&parent)?.as_object().unwrap() {
            page["properties"][name] = content::blank(column);
        }
        page["parent"] = parent;
        self.set(&mut page, properties)?;
        content::check_blocks(children, 2)?;
        let id = page["id"].as_str().unwrap();
        self.objects.insert(id.to_owned(), page.clone());
        self.insert(id, children);
        Ok(page)
    }

    pub(super) fn update(&mut self, id: &str, body: &Value) -> Outcome {
        only(body, &["properties", "in_trash"])?;
        let mut page = self.object("page", id)?;
        require(
            page["in_trash"] == false || body["in_trash"] == false,
            "Can't edit block that is archived.",
        )?;
        self.set(&mut page, &body["properties"])?;
        (page["in_trash"], page["last_edited_time"]) = ((body["in_trash"] == true).into(), self.minute());
        self.objects.insert(id.to_owned(), page.clone());
        Ok(page)
    }

    pub(super) fn append(&mut self, parent: &str, children: &Value) -> Outcome<Vec<Value>> {
        content::check_blocks(children, 2)?;
        self.touch(parent)?;
        Ok(self.insert(parent, children))
    }

    fn insert(&mut self, parent: &str, children: &Value) -> Vec<Value> {
        let mut added = Vec::new();
        for sent in children.as_array().into_iter().flatten() {
            let ((kind, content), id) = (content::block(sent).unwrap(), self.new_id());
            self.insert(&id, &sent[kind]["children"]);
            added
                .push(json!({ "object": "block", "id": id, "type": kind, kind: content, "in_trash": false }));
        }
        self.children.entry(parent.to_owned()).or_default().extend(added.clone());
        added
    }

    fn page_of(&self, id: &str) -> Outcome<String> {
        if self.objects.contains_key(id) {
            return Ok(id.to_owned());
        }
        let parent = self.children.iter().find(|(_, blocks)| blocks.iter().any(|block| block["id"] == id));
        parent.map_or_else(not_found, |(parent, _)| self.page_of(parent))
    }

    /// An edit to a block is one to its page.
    fn touch(&mut self, block: &str) -> Outcome<()> {
        self.update(&self.page_of(block)?, &json!({})).map(drop)
    }
}
