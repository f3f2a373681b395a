use leptos::prelude::*;

use crate::frame::document;
use crate::kit::Rendered;

/// The body of a 401. It asks for no stylesheet, which would be refused as well.
pub fn signed_out_page() -> String {
    let body = view! {
        <main>
            <h1>"Sign in to Matins"</h1>
            <p>"Run this in a terminal on the machine where Matins runs:"</p>
            <pre>
                <code>"matins open"</code>
            </pre>
            <p>"It opens your browser with a link that works once."</p>
        </main>
    };
    document("Sign in", ().rendered(), body.rendered())
}
