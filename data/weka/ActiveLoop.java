// Random, Closest and RANC written against Weka alone, as the paper's authors would have met it:
// scaling refitted at every query, and all ranking by SMO's probabilities. See README.md.

import java.io.File;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import weka.classifiers.Evaluation;
import weka.classifiers.functions.SMO;
import weka.classifiers.functions.supportVector.RBFKernel;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.converters.CSVLoader;

public class ActiveLoop {
    static final int FOLDS = 10, REPEATS = 2, INITIAL = 15, QUERIES = 150;

    public static void main(String[] datasets) throws Exception {
        System.out.println("dataset,sampler,fold,repeat,area");
        for (String name : datasets) {
            CSVLoader loader = new CSVLoader();
            loader.setSource(new File(name + ".csv"));
            Instances data = loader.getDataSet();
            data.setClassIndex(data.numAttributes() - 1);
            data.randomize(new Random(0));
            data.stratify(FOLDS);
            for (String sampler : List.of("random", "closest", "ranc", "ranc-swapped"))
                for (int fold = 0; fold < FOLDS; fold++)
                    for (int repeat = 0; repeat < REPEATS; repeat++)
                        System.out.printf(Locale.ROOT, "%s,%s,%d,%d,%.4f%n",
                            name, sampler, fold, repeat, area(data, sampler, fold, repeat));
        }
    }

    /** The sum of the test fold's AUC over one trial's queries. */
    static double area(Instances data, String sampler, int fold, int repeat) throws Exception {
        int positive = data.classAttribute().indexOfValue(sampler.endsWith("swapped") ? "no" : "yes");
        Random random = new Random(fold * REPEATS + repeat);
        Instances train = data.trainCV(FOLDS, fold), labeled;
        do {
            train.randomize(random);
            labeled = new Instances(train, 0, INITIAL);
        } while (labeled.numDistinctValues(labeled.classIndex()) < 2);
        List<Instance> pool = new ArrayList<>();
        for (int i = INITIAL; i < train.numInstances(); i++) pool.add(train.instance(i));
        pool.sort(Comparator.comparingDouble(Instance::classValue)); // ties go to one class, the worst case

        double area = 0;
        SMO model = fit(labeled);
        for (int query = 0; query < QUERIES; query++) {
            int pick = sampler.equals("random") ? random.nextInt(pool.size())
                : pick(model, labeled, pool, positive, sampler.equals("closest"));
            labeled.add(pool.remove(pick));
            model = fit(labeled);
            Evaluation evaluation = new Evaluation(labeled);
            evaluation.evaluateModel(model, data.testCV(FOLDS, fold));
            area += evaluation.areaUnderROC(positive);
        }
        return area;
    }

    static SMO fit(Instances labeled) throws Exception {
        RBFKernel kernel = new RBFKernel();
        kernel.setGamma(0.25);
        kernel.setCacheSize(0);
        SMO model = new SMO();
        model.setKernel(kernel);
        model.setBuildLogisticModels(true);
        model.buildClassifier(labeled);
        return model;
    }

    static int pick(SMO model, Instances labeled, List<Instance> pool, int positive, boolean closest)
            throws Exception {
        double lowest = 1, least = Double.POSITIVE_INFINITY;
        for (int i = 0; i < labeled.numInstances(); i++)
            if (labeled.instance(i).classValue() == positive)
                lowest = Math.min(lowest, model.distributionForInstance(labeled.instance(i))[positive]);
        int best = 0;
        for (int i = 0; i < pool.size(); i++) {
            double p = model.distributionForInstance(pool.get(i))[positive];
            // RANC takes the lowest row above the lowest labelled positive, else the highest row.
            double cost = closest ? Math.abs(p - 0.5) : p > lowest ? p : 3 - p;
            if (cost < least) {
                least = cost;
                best = i;
            }
        }
        return best;
    }
}
