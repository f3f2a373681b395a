use leptos::prelude::*;

use super::Rendered;

/// Strokes on a grid of 24. The kinds of loop and of item each have one under their own name.
const ICONS: &[(&str, &str)] = &[
    ("activity", "M3 12h4l3-7 4 14 3-7h4"),
    ("alert", "M12 4l9 16H3zM12 10v4M12 17v.1"),
    ("assigned", "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 10.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z"),
    ("back", "M15 5l-7 7 7 7"),
    ("book", "M12 6c-2-2-6-2-9-1v14c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1zM12 6v14"),
    ("build", "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM9 9l6 6M15 9l-6 6"),
    ("chat", "M4 5h16v11H10l-4 4v-4H4z"),
    ("check", "M5 13l4 4L19 7"),
    ("clip", "M19 11l-7 7a4.5 4.5 0 0 1-6.5-6.5l7-7a3 3 0 0 1 4.3 4.3l-7 7a1.5 1.5 0 0 1-2.1-2.1l6-6"),
    ("commit", "M2 12h6M16 12h6M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8z"),
    ("conflict", "M4 4h11v11H4zM9 9h11v11H9z"),
    ("event", "M4 6h16v14H4zM4 11h16M8 3v4M16 3v4"),
    ("folder", "M3 5h6l2 3h10v11H3z"),
    ("invite", "M4 6h16v14H4zM4 11h16M8 3v4M16 3v4M10 15.5h4"),
    ("mail", "M3 6h18v13H3zM3 7l9 7 9-7"),
    ("mention", "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM16 8v5.5a2.5 2.5 0 0 0 5 0V12a9 9 0 1 0-4 7.5"),
    ("moon", "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z"),
    ("more", "M5 11.5v1M12 11.5v1M19 11.5v1"),
    ("microphone", "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3"),
    ("note", "M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6"),
    ("overlap", "M7 3v18M7 16c0-5 10-2 10-8M17 3a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z"),
    (
        "plane",
        "M12 3c1 0 1.5 1.5 1.5 3v3.5L21 14v2l-7.5-2v4l2 2v1L12 20l-3.5 1v-1l2-2v-4L3 16v-2l7.5-4.5V6c0-1.5.5-3 1.5-3z",
    ),
    ("plug", "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3"),
    ("promise", "M6 3h12v18l-6-4-6 4z"),
    ("forward", "M15 6l5 5-5 5M20 11H10a6 6 0 0 0-6 6v1"),
    ("reply", "M9 6l-5 5 5 5M4 11h10a6 6 0 0 1 6 6v1"),
    ("review", "M6 3v18M18 16V9a3 3 0 0 0-3-3h-4M13 3l-3 3 3 3M18 16a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z"),
    ("search", "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5"),
    ("send", "M12 19V5M6 11l6-6 6 6"),
    ("shield", "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6z"),
    ("sliders", "M4 7h9M17 7h3M15 4v6M4 17h3M11 17h9M9 14v6"),
    ("spark", "M12 3c1 6 3 8 9 9-6 1-8 3-9 9-1-6-3-8-9-9 6-1 8-3 9-9z"),
    ("sun", "M7 18a5 5 0 0 1 10 0M2 18h20M12 6v3M4 10l2 2M20 10l-2 2"),
    ("task", "M5 21V4h13l-3 4.5 3 4.5H5"),
    ("waiting", "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2"),
];

#[component]
pub fn Icon(name: &'static str) -> impl IntoView {
    let strokes = ICONS.iter().find(|(known, _)| *known == name).map_or("M12 12v.1", |(_, strokes)| strokes);
    view! { <svg class=format!("icon i-{name}") viewBox="0 0 24 24" aria-hidden="true"><path d=strokes /></svg> }.rendered()
}
