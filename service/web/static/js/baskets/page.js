import { notes } from "../data/reading.js";
import { Source } from "../data/source.js";
import { offerGrowth } from "../offers/growth.js";
import { offerFrom, showExamples } from "../offers/panel.js";
import { el, fill, find, offerSample, reveal } from "../shared/dom.js";
import { onSubmit, perform, stop } from "../shared/tasks.js";
import { duration, plural } from "../shared/words.js";
import { thresholdsOf } from "./figures.js";
import { browse } from "./rules.js";

const SAMPLE_THRESHOLDS = { min_support: 2, min_confidence: 30 };
const form = find("#mining");

const source = new Source("basket", (dataset) => {
  stop(form);
  form.hidden = !dataset;
  browse(null);
  offerFrom(dataset);
});
offerGrowth(source);

async function mine(task) {
  const job = await task.job(source.route("rules"), { json: thresholdsOf(form) });
  const { total, min_count: least, warnings, stats } = job.result;
  const each = `Each holds in at least ${plural(least, "basket")}. Found in ${duration(stats.seconds)}.`;
  fill(
    find("#found"),
    el(
      "div",
      {},
      el("h2", {}, plural(total, "rule")),
      el("p", { class: "muted" }, total ? each : "Lower the support or the confidence to find some."),
    ),
    notes(warnings),
  );
  await browse(job);
}

onSubmit(form, (task) => mine(task).then(() => reveal(find("#rules"))), "min_support");
offerSample(async () => {
  if (!(await source.useSample({ file: "orders.csv" }))) return;
  form.reset();
  for (const [name, value] of Object.entries(SAMPLE_THRESHOLDS)) form.elements[name].value = value;
  form.remove_redundant.checked = true;
  perform(form, mine, "min_support");
  showExamples();
});
