use matins_channels::{MatrixIntegration, TelegramIntegration};
use matins_domain::{Integration, Remedy, Setup};
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::loopback::{Loopback, json_response};
use serde_json::json;

#[tokio::test]
async fn a_proxy_that_refuses_is_an_outage_and_no_bad_token() {
    let proxy = Loopback::start(|_| Some(json_response(403, json!({ "message": "Blocked by policy" }))));
    let apps: [(&dyn Integration, _, _, _); 2] = [
        (&TelegramIntegration, "", "7", "1:token"),
        (&MatrixIntegration, "@bot:localhost", "@owner:localhost", "syt_token"),
    ];
    for (app, target, owner, token) in apps {
        let options = [("api-url".into(), proxy.url()), ("owner".into(), owner.into())];
        let setup = Setup { target: target.into(), options: options.into() };
        let failure = app.connect(&setup, &mut ScriptedDialog::with_secret(token)).await.unwrap_err();
        assert!(failure.remedy == Remedy::Wait && failure.cause.contains("403"), "{failure:?}");
    }
}
