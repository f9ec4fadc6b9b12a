import { describe, expect, it } from 'vitest';
import { scheduleIn } from '../../commands/schedule/support.js';
import { dedent } from '../../support/project.js';
import { example, MARKUP, MARKUP_INPUTS, withMarkup } from './support.js';

describe('text reports', () => {
  it('shows the example as a table with footnotes', () => {
    const { status, stdout, stderr } = example().run(['schedule']);
    expect(status).toBe(1);
    expect(stdout).toContain(
      dedent(`
        COMPONENT  WORKLOAD                     general  infra     gpu
        ingress    Deployment ingress/gateway   no (1)   yes       no (2,1)
        logs       DaemonSet logs/collector     yes      yes       no (2)
        shop       Deployment shop/web          yes      no (3)    no (2)
        shop       Deployment shop/recommender  no (4)   no (3,4)  no (2)

        (1) nodeSelector node-role.kubernetes.io/infra= does not match
        (2) untolerated taint nvidia.com/gpu=present:NoSchedule
        (3) untolerated taint dedicated=infra:NoSchedule
        (4) nodeSelector accelerator=nvidia does not match
      `),
    );
    expect(stdout).toContain(
      '4 workloads on 3 pools: 1 with nowhere to run.\nNot modelled: resources, pod affinity',
    );
    expect(stderr).toContain('the effect is NoSchedule, not NoExecute');
  });

  it('puts the findings in Markdown too', () => {
    const { stdout } = example().run(['schedule', '--format', 'markdown']);
    expect(stdout).toContain('| logs | DaemonSet logs/collector | yes | yes | no (2) |');
    expect(stdout).toMatch(/^- \*\*warning\*\* .*DaemonSet logs\/collector: misses pool "gpu"/m);
  });

  it("keeps users' names as text", () => {
    const folder = withMarkup();
    const print = (format) => folder.run(['schedule', ...MARKUP_INPUTS, '--format', format]);
    expect(Object.values(print('table')).join()).not.toContain('\u001b');
    expect(print('markdown').stdout).toContain('&gt;\\|\\*a\\*');
    expect(print('markdown').stdout).not.toMatch(/<img|\*a\*|;\|/);
    expect(Object.keys(scheduleIn(folder, ...MARKUP_INPUTS).on(MARKUP))).toEqual([MARKUP]);
  });
});
