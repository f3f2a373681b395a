//! The wording of dated requests in English, German, French and Spanish, in lower case and without
//! accents.

use super::list::{List, list};

pub static WEEKDAYS: [List; 7] = [
    list("monday montag lundi lunes"),
    list("tuesday tues dienstag mardi martes"),
    list("wednesday mittwoch mercredi miercoles"),
    list("thursday thurs donnerstag jeudi jueves"),
    list("friday freitag vendredi viernes"),
    list("saturday samstag sonnabend samedi sabado"),
    list("sunday sonntag dimanche domingo weekend wochenende finde"),
];
/// German joins them to a weekday.
pub const PARTS_OF_DAY: [&str; 5] = ["abend", "morgen", "vormittag", "nachmittag", "mittag"];
/// From the day of writing.
pub static NEAR_DAYS: [List; 3] = [
    list("today tonight heute aujourd hoy"),
    list("tomorrow morgen demain manana"),
    list("ubermorgen uebermorgen"),
];
/// After these, "Morgen" and "mañana" are the morning.
pub static BEFORE_MORNING: List = list("guten am heute jeden la una");
/// Replaced before anything is looked for, in this order.
pub static REWORDINGS: [(List, &str); 14] = [
    (list("day_after_tomorrow apres_demain pasado_manana"), "ubermorgen"),
    (
        list(
            "this_morning this_afternoon this_evening ce_matin ce_midi cet_apres_midi ce_soir esta_manana esta_tarde \
         esta_noche",
        ),
        "today",
    ),
    (list("week_end fin_de_semana"), "weekend"),
    (list("apres_midi"), "midi"),
    (list("partir_de partir_du"), "partir"),
    (list("we_re you_re they_re"), "are"),
    (list("half_past quarter_past"), "at"),
    (list("after_work after_school nach_der_arbeit nach_der_schule"), "afternoon"),
    (list("last_call last_minute last_chance"), "just"),
    (list("no_later_than au_plus_tard d_ici a_mas_tardar"), "by"),
    (list("stop_by drop_by come_by swing_by"), "come"),
    (list("would_you_mind do_you_mind any_chance"), "please"),
    (list("how_about what_about"), "fancy"),
    (list("come_up come_back feel_free meet_the meet_our meet_this make_it_so"), "do"),
];
/// They make any day in the sentence a past one, a repeating one, or one of several readings.
pub static DOUBTS: List = list(
    "next last previous following every each week weeks month later another \
    other sometime whenever onwards earliest not did was were had yesterday ago \
    mondays tuesdays wednesdays thursdays fridays saturdays sundays montags dienstags mittwochs donnerstags freitags \
    nachste nachsten nachster naechsten ubernachsten kommenden letzte letzten letzter vergangenen \
    jeden woche monat spater anderen andermal irgendwann nicht war warst waren konntest gestern \
    prochain prochaine dernier derniere chaque tous semaine mois tard autre pas \
    etait etais etiez pu hier proximo proxima que_viene pasado pasada cada todos semana mes otro \
    otra fue estuvo pudiste ayer le_lundi le_mardi le_mercredi le_jeudi le_vendredi le_samedi le_dimanche \
    los_lunes los_martes los_miercoles los_jueves los_viernes",
);
/// They do the same beside a day: "after Friday", but not "Freitag ab 17 Uhr".
pub static SHIFTS: List = list("past after since starting nach seit ab apres depuis partir despues desde");
pub static BEFORE_CLOCK: List = list("at around um gegen a vers las");
/// Between two hours: "9 till 11".
pub static BETWEEN_CLOCKS: List = list("to till until bis");
/// A number after these is a day of the month.
pub static BEFORE_DATE: List = list("the am den le el");
pub static AFTER_CLOCK: List = list("am pm uhr h heures");

/// Asking for someone's presence.
pub static ATTENDING: List = list(
    "join joining attend attending come coming make_it meet you_free you_still_free \
    you_available you_be_free you_be_available you_around you_in you_up_for be_there dial_in dialling_in dialing_in hop_on jump_on pop_down pop_up pop_over pop_round \
    kommst kommt kommen mitkommen vorbeikommen teilnehmen dabei dazukommen treffen zeit \
    viens venez venir participer assister rejoindre rejoins rejoignez joindre dispo disponible disponibles libre se_voir se_voit \
    vienes viene venis asistir participar unirte unirse apuntas quedamos quedar vemos reunirnos animas animais apuntais arrives \
    a_minute few_minutes five_minutes ten_minutes half_an_hour have_time un_rato des_notres play mitspielen jouer jugar jugamos",
);
/// Taking what is offered, or taking on what was just described.
pub static ACCEPTING: List = list(
    "want_it want_them want_one like_it like_them take_it take_them do_it help help_out interested \
    takers up_for_it willst wollt mochtest interesse lust helfen veux voulez interesse tente te_dit vous_dit partant partante aider \
    quieres quereis interesa interesan apetece ayudar",
);
/// Favours that can only be done at their time.
pub static STANDING_IN: List = list(
    "cover covering stand_in step_in swap babysit mind look_after pick_up fetch collect drop_off from_school \
    lift ride drive borrow lend bring feed host chair marshal steward volunteer help_out man open_up lock_up \
    vertreten einspringen tauschen aufpassen abholen fahren mitnehmen leihen ausleihen mitbringen bringt futtern \
    aushelfen aufschliessen aufschließen remplacer garder recuperer deposer emmener conduire preter emprunter \
    apporter nourrir animer coup_de_main cubrir cubrirme sustituir sustituirme cuidar recoger recogerme llevar \
    llevarme acercarme prestar prestarme traer quedarte echar_una_mano",
);
/// Asking for a deed rather than for a fact.
pub static FAVOURS: List = list(
    "can_you could_you would_you will_you you_could you_able can_i could_i anyone someone \
    are_you you_want fancy kannst konntest konnt konnen konnten wurdest jemand peux pourrais pouvez pourriez puedes podrias \
    podeis puede podria alguien",
);
pub static EVENINGS: List = list("tonight night evening abend soir noche samstagabend freitagabend");
pub static DAYS_OFF: List = list("saturday sunday samstag sonntag samedi dimanche sabado domingo");
/// Others are there already.
pub static UNDER_WAY: List = list(
    "right_now starting_now are_waiting all_here about_to_start ve_started on_the_line \
    warten_auf_dich warten_schon fangen_gleich fangen_jetzt t_attend vous_attend on_commence \
    estamos_esperando estamos_todos empezamos_ya",
);
/// With a count between them, they leave only a moment: "in the next ten minutes".
pub static WITHIN: List = list("in next within nachsten dans prochaines en proximos");
pub static MINUTES: List = list("minutes mins min minuten minutos");
pub static NOW: List = list("now jetzt gleich maintenant ahora");
/// The day is the first of many: "I'm back tomorrow".
pub static RETURNING: List = list("back until zuruck wieder retour rentre vuelvo vuelta");
pub static POSTPONED: List =
    list("postponed moved rescheduled verschoben verlegt reporte reportee decale decalee aplazado aplazada");
/// They ask for company all by themselves: "Lunch tomorrow?"
pub static OUTINGS: List = list(
    "lunch dinner breakfast brunch coffee drink drinks beer pint pub cinema tennis \
    mittagessen abendessen fruhstuck essen kaffee bier kino dejeuner dejeune diner dine cafe verre apero cine \
    comer comemos comida almuerzo almorzamos cena cenar cenamos cerveza canas",
);
pub static GATHERINGS: List = list(
    "call meeting sync standup demo workshop party barbecue bbq session offsite interview \
    termin besprechung feier grillen reunion appel atelier fete soiree llamada taller fiesta \
    race match game quiz concert gig show rehearsal practice training class shift wedding fair talk webinar ticket \
    tickets spare spiel konzert probe schicht fruhschicht spatschicht dienst hochzeit karte karten turnier \
    repetition spectacle permanence mariage billet billets places tournoi \
    partido concierto ensayo turno guardia boda entrada entradas carrera clase",
);
/// What comes after these is what a meeting is about, not when it is.
pub static TOPICS: List = list(
    "about regarding re discuss through over uber wegen zu_den sur propos concernant discuter \
    parler sobre hablar why happened said",
);
/// "La réunion de mardi" is on Tuesday; "les chiffres de mardi" are only from then.
pub static GENITIVES: List = list("of from von vom de du del");
pub static ARTICLES: List = list("the this den dem diesen le ce el este");
/// A second request may follow.
pub static CONJUNCTIONS: List = list("and also plus otherwise und auch sonst et aussi sinon y tambien");

/// Asking for something that is still of use late.
pub static DELIVERING: List = list(
    "send share forward submit upload email provide return review read check sign approve pay \
    transfer fill complete finish prepare write draft update fix book get_me give_me_the give_me_your give_us_the look_at look_over look_into a_look need have_it \
    summarise summarize explain chase order renew cancel merge deploy print remind \
    schicken schick schickst senden sende zusenden zuschicken weiterleiten einreichen prufen lesen ansehen \
    anschauen unterschreiben freigeben bezahlen uberweisen ausfullen vorbereiten schreiben buchen brauche brauchte erklaren zusammenfassen \
    envoyer envoie envoyez renvoyer transmettre relire verifier signer valider payer remplir preparer rediger \
    resumer expliquer reserver besoin enviar enviarme enviarnos envia enviame mandar mandarme mandame pasarme entregar revisar \
    firmar aprobar pagar rellenar preparar escribir reservar resumir explicar necesito",
);
pub static ANSWERING: List = list(
    "know confirm reply respond answer rsvp get_back tell bescheid bestatigen antworten sagen \
    ruckmeldung confirmer repondre dire confirmar confirmarme responder decirme avisarme dime avisame dis dites",
);
pub static BY: List = list("by before due bis vor spatestens avant pour para antes hasta");

/// A request made of these alone asks for nothing of its own: "Let me know if that works!"
pub static FILLERS: List = list(
    "hi hey hello so ok just please thanks still maybe quick a an the some for to at on in up of \
    i me we us you your it that this s ll d re are is be do does can could will would shall should let know if \
    either way what think say work works sound sounds good interested want wanna like fancy grab get have go \
    able morning afternoon evening possibly don suppose along too there then with yours \
    hallo bitte danke du ihr sie wir uns mir dir euch ihnen das es ein einen eine auf zum am um mit hast habt haben \
    bist seid sind kannst konnt konnen magst wollen sollen gehen lust passt sag gib bescheid kurz zusammen \
    gemeinsam mal noch ob was meinst wie ware \
    salut merci tu te t vous nous moi ca ce un une est es etes peux pouvez veux va dit dis dites si prend prendre \
    ensemble qu en penses partant \
    hola gracias por favor os nos que tal parece apetece puedes podeis quieres dime avisame tomamos tomar vamos \
    juntos el la las los para",
);
